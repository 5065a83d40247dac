// GET /api/drawings: what the systems draw with DebugDraw. They draw only while somebody asks.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <orrery/ecs/detail/debug_drawings.hpp>

#include "exchange/admin_queue.hpp"
#include "simulation/simulation.hpp"

namespace orrery::server {

/// Only the tick thread uses it. The simulation must outlive it.
class DrawingsReport {
 public:
  static constexpr std::size_t max_waiting = 16;
  /// The systems go on drawing for so long after a request. A pause does not count.
  static constexpr unsigned watch_seconds = 5;

  explicit DrawingsReport(Simulation& simulation);

  /// Throws Refusal.
  void start(std::shared_ptr<AdminTask> task);
  /// Answers go with snapshots, so that a viewer gets the entities and the shapes of one tick.
  void note_snapshot() { due_ = true; }
  /// Call it after each turn, also while the world is paused. Returns true if it has answered.
  bool end_turn();
  /// Gives this to all that wait.
  void finish(const AdminReply& reply);

 private:
  struct Waiting {
    std::shared_ptr<AdminTask> task;
    /// Nothing stands for all.
    std::optional<std::vector<std::string>> systems;
  };

  Simulation* simulation_;
  detail::DebugDrawings* drawings_;
  std::vector<Waiting> waiting_;
  bool due_ = false;
  unsigned turns_waited_ = 0;
  std::uint64_t last_tick_ = 0;
  unsigned ticks_unasked_ = 0;
};

}  // namespace orrery::server
