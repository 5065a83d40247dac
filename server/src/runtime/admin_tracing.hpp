// GET /api/trace: the next few ticks, by job and thread, in the format that Perfetto and Chrome
// read.
#pragma once

#include <memory>
#include <set>
#include <thread>

#include <orrery/ecs/detail/trace.hpp>

#include "exchange/admin_queue.hpp"

namespace orrery::server {

/// Only the tick thread uses it.
class Tracing {
 public:
  static constexpr std::uint64_t max_ticks = 60;

  /// Throws Refusal.
  void start(std::shared_ptr<AdminTask> task, unsigned tick_rate);
  /// Null unless the coming tick is to be traced.
  [[nodiscard]] detail::Trace* trace() { return task_ ? &trace_ : nullptr; }
  /// Call it after each turn, also while the world is paused. Returns true if it has answered.
  bool end_turn();
  /// Gives this to the request that waits, if one does.
  void finish(AdminReply reply);

 private:
  std::shared_ptr<AdminTask> task_;
  std::uint64_t turns_left_ = 0;
  detail::Trace trace_;
  /// Those that have run the traced turns. They are shown as one.
  std::set<std::thread::id> tick_threads_;
};

}  // namespace orrery::server
