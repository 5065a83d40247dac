// GET /api/bandwidth: what the clients are sent in the next second, by component.
#pragma once

#include <memory>
#include <vector>

#include "exchange/server_state.hpp"

namespace orrery::server {

/// Only the tick thread uses it. The state must outlive it.
class BandwidthReport {
 public:
  static constexpr std::chrono::seconds duration{1};

  explicit BandwidthReport(ServerState& state) : state_(&state) {}

  /// The task shares any measurement that is under way. Throws Refusal.
  void start(std::shared_ptr<AdminTask> task, TimePoint now);
  /// Call it after each turn, also while the world is paused. Returns true if it has answered.
  bool end_turn(TimePoint now);
  /// Gives this to all that wait.
  void finish(const AdminReply& reply);

 private:
  ServerState* state_;
  std::vector<std::shared_ptr<AdminTask>> tasks_;
  TimePoint started_at_;
  std::uint64_t sent_before_ = 0;
};

}  // namespace orrery::server
