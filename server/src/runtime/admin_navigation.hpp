// GET /api/ground and /api/entities/ID/path: what agents walk on, and where one is going.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <orrery/ecs/world.hpp>

#include "base/clock.hpp"
#include "base/json.hpp"
#include "exchange/admin_queue.hpp"

namespace orrery::server {

class GroundAnswer;

/// Only the tick thread uses it. That copies the ground, and the listener thread encodes the copy.
class GroundReport {
 public:
  /// After a copy it makes no other for this many times as long as that one took.
  static constexpr int rest_factor = 50;

  /// Finishes the task.
  void answer(AdminTask& task, World& world);
  /// Returns true if it has answered since the last call.
  bool end_turn() { return std::exchange(answered_, false); }

 private:
  bool answered_ = false;
  std::shared_ptr<GroundAnswer> last_;
  std::uint64_t fingerprint_ = 0;
  TimePoint next_copy_;
};

inline constexpr std::size_t max_path_points = 4096;

/// It has no points unless the entity is an agent that is on its way.
Json report_path(World& world, Entity agent);

}  // namespace orrery::server
