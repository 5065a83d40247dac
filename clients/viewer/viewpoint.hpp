// The camera, and the view that it asks the server for: only what the map shows, except for a
// moment when it is fitted to the world.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include <orrery/client/client.hpp>

#include "map.hpp"

namespace orrery::viewer {

/// The map's area and a margin, so that a small move shows no gap.
protocol::View view_for(const Camera& camera, GridSize grid);

/// At first it moves in until entities can be told apart.
class Viewpoint {
 public:
  /// Fits the camera to the whole world, once that has arrived.
  void fit() { aim(Aim::everything); }
  void pan(double columns, double rows);
  void zoom(double factor);
  /// Moves to the entity, unless the map shows it already.
  void reveal(const client::Replica& replica, std::uint64_t id, GridSize grid);
  /// The camera keeps to the entity until it is panned or fitted. 0 lets go.
  void follow(std::uint64_t id);
  /// The client is a new one, which has not been asked for anything.
  void forget_request() { asked_.reset(); }

  /// Call it before drawing.
  void update(client::Client& client, GridSize grid);

  [[nodiscard]] const Camera& camera() const { return camera_; }

 private:
  using Clock = std::chrono::steady_clock;
  /// What it is waiting to see. If the middle of the world is empty, it tries all of it.
  enum class Aim : std::uint8_t { nothing, middle, anything, everything };

  void aim(Aim aim);
  void take_aim(const client::Replica& replica, GridSize grid);
  [[nodiscard]] protocol::View wanted(const protocol::Extent& world, GridSize grid) const;

  Camera camera_;
  std::uint64_t followed_ = 0;
  Aim aim_ = Aim::middle;
  std::optional<protocol::View> asked_;
  Clock::time_point asked_at_;
};

}  // namespace orrery::viewer
