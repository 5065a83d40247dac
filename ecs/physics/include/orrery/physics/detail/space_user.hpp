// The base of a system's parameter that reads the cache of colliders. The system counts as reading
// all that the cache is made from, and the cache is brought up to date just before it runs.
#pragma once

#include <orrery/ecs/detail/resources.hpp>
#include <orrery/ecs/detail/term.hpp>

namespace orrery {
class JobPool;
}

namespace orrery::detail {
class SystemSetup;
}

namespace orrery::physics::detail {

class Space;

class SpaceUser {
 public:
  static constexpr unsigned need = orrery::detail::needs::nothing;

  explicit SpaceUser(orrery::detail::SystemSetup& setup);

  void prepare() const;

 protected:
  [[nodiscard]] Space& space() const { return *static_cast<Space*>(slot_->value.get()); }
  [[nodiscard]] JobPool& pool() const { return *pool_; }

 private:
  const orrery::detail::Resources::Slot* slot_;
  JobPool* pool_;
};

}  // namespace orrery::physics::detail
