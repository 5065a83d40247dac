// The real server, with or without a crowd of real bots, watched from outside.
#pragma once

#include <chrono>
#include <optional>

#include "e2e/process.hpp"

namespace orrery::bench {

/// The server's running totals, or how they grew.
struct Totals {
  double seconds = 0;
  double cpu_seconds = 0;
  double tick_seconds = 0;
  double ticks = 0;
  double dropped_ticks = 0;
  double bytes_sent = 0;

  [[nodiscard]] Totals since(const Totals& earlier) const;
};

struct CrowdReport {
  double disconnects = 0;
  double interval_p50_ms = 0;
  double interval_p99_ms = 0;
  /// It exited with 0.
  bool content = false;
};

class LiveRun {
 public:
  /// The bots have 32 m views. It returns that many ticks after the last has joined.
  LiveRun(std::vector<std::string> scene_and_flags, int bots, std::uint64_t settling_ticks);

  /// A tenth of the entities are heroes.
  static std::vector<std::string> heroes_of(int entities);

  [[nodiscard]] Totals totals() const;
  [[nodiscard]] Totals watch_for(std::chrono::milliseconds time) const;
  /// There must be bots. Throws if one had a desync.
  CrowdReport dismiss_crowd();

 private:
  test::Server server_;
  std::optional<test::Process> crowd_;
};

}  // namespace orrery::bench
