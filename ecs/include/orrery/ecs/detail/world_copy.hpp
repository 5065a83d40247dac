// A world's state at one moment, taken at about the speed of memcpy, so that another thread can do
// the slow work of saving it while the world goes on. One thread uses it at a time.
#pragma once

#include <memory>

#include <orrery/ecs/detail/saved_world.hpp>

namespace orrery::detail {

class WorldCopy {
 public:
  WorldCopy();
  WorldCopy(const WorldCopy&) = delete;
  WorldCopy& operator=(const WorldCopy&) = delete;
  ~WorldCopy();

  /// Call it between ticks.
  void take(const World& world);

  /// Gives up what was taken. It also gets memory ready for the next `take`, with room to grow,
  /// because the first write to a page costs several times as much as copying it.
  SavedWorld save();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace orrery::detail
