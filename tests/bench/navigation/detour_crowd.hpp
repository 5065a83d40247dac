// DetourCrowd on a level of boxes. Its mesh is one tile, which gives it the fewest polygons, and
// its avoidance is the cheapest of the four settings of Recast's demo.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <orrery/ecs/shapes.hpp>

namespace orrery::bench {

struct Errand {
  Vec3 from;
  Vec3 to;
};

/// A flat square from the origin, with houses on it.
struct BoxTown {
  static constexpr float radius = 0.25F;
  static constexpr float speed = 1.5F;

  float side = 0;
  std::vector<Aabb> houses;
  std::vector<Errand> errands;
};

class DetourCrowd {
 public:
  explicit DetourCrowd(const BoxTown& town);
  DetourCrowd(const DetourCrowd&) = delete;
  DetourCrowd& operator=(const DetourCrowd&) = delete;
  ~DetourCrowd();

  void tick(float dt);
  /// How many hold a path all the way to their goals.
  [[nodiscard]] std::size_t complete_paths() const;
  [[nodiscard]] std::vector<Vec3> places() const;
  /// Of the straightened path that Detour's own search gives.
  [[nodiscard]] float path_length(const Errand& errand) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace orrery::bench
