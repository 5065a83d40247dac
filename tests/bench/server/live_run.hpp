// The real server, with or without a crowd of real bots, watched from outside.
#pragma once

#include <chrono>
#include <optional>
#include <stdexcept>

#include <orrery/protocol/tls.hpp>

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

/// Some bots could not join, or were dropped before the last had.
struct CrowdTurnedAway : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class LiveRun {
 public:
  /// The bots join evenly over the ramp. It returns that many ticks after the last has.
  LiveRun(std::vector<std::string> scene_and_flags, int bots, std::uint64_t settling_ticks,
          const std::vector<std::string>& bot_flags = {"--view", "32"}, int ramp_seconds = 0);

  /// A tenth of the entities are heroes.
  static std::vector<std::string> heroes_of(int entities);

  [[nodiscard]] Totals totals() const;
  [[nodiscard]] Totals watch_for(std::chrono::milliseconds time) const;
  /// The most memory that the server has had.
  [[nodiscard]] double peak_megabytes() const;
  /// Of the last 600.
  [[nodiscard]] double longest_tick_ms() const;
  /// How much of each of the next ticks is spent where only one thread can work.
  [[nodiscard]] double serial_ms_per_tick() const;
  /// There must be bots. Throws if one had a desync.
  CrowdReport dismiss_crowd();

 private:
  /// The body of the answer. It speaks TLS if the server does.
  [[nodiscard]] std::string get(const std::string& path) const;

  std::optional<protocol::TlsContext> tls_;
  test::Server server_;
  std::optional<test::Process> crowd_;
};

}  // namespace orrery::bench
