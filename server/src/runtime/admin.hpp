// Answers a world's admin requests, on the tick thread and between ticks.
#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "base/clock.hpp"
#include "runtime/admin_bandwidth.hpp"
#include "runtime/admin_drawings.hpp"
#include "runtime/admin_navigation.hpp"
#include "runtime/admin_tracing.hpp"

namespace orrery::server {

class Host;

/// The host must outlive it.
class Admin {
 public:
  /// It starts no further request in a turn that has taken this long.
  static constexpr std::chrono::milliseconds time_per_turn{1};
  static constexpr std::size_t ticks_kept = 600;
  /// For so long an edit is named when the world fails.
  static constexpr std::chrono::minutes edit_memory{1};

  explicit Admin(Host& host);

  /// Before a tick. It stops at a request that asks for a step, so that each gets its own.
  void serve();
  /// After the tick, so that whoever hears of a change finds it made. Returns false if it had none.
  /// If `hold` is set, the answers wait for a later turn.
  bool reply(bool hold = false);
  /// The world has failed: every request that has had no answer gets this one.
  void abandon(const AdminReply& reply);

  /// `tick` is the first that shows it.
  void note_edit(std::uint64_t tick) { last_edit_ = {tick, Clock::now()}; }
  [[nodiscard]] std::optional<std::uint64_t> recent_edit() const;

  void note_snapshot() { drawings_.note_snapshot(); }

  /// Null unless the coming tick is to be traced.
  [[nodiscard]] detail::Trace* trace() { return tracing_.trace(); }
  void add_tick(Clock::duration took);
  /// In milliseconds, oldest first.
  [[nodiscard]] std::vector<double> tick_times() const;

 private:
  /// Throws Refusal.
  void start_measuring(const std::shared_ptr<AdminTask>& task);

  Host* host_;
  Tracing tracing_;
  BandwidthReport bandwidth_;
  DrawingsReport drawings_;
  GroundReport ground_;
  std::optional<std::pair<std::uint64_t, TimePoint>> last_edit_;
  std::vector<std::pair<std::shared_ptr<AdminTask>, AdminReply>> answered_;
  std::array<double, ticks_kept> tick_times_{};
  std::size_t ticks_ = 0;
};

}  // namespace orrery::server
