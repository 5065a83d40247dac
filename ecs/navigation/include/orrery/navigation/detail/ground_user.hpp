// The base of a system's parameter that reads the cache of the ground. The system counts as reading
// all that the cache is made from, and the cache is brought up to date just before it runs.
#pragma once

#include <memory>

#include <orrery/ecs/detail/resources.hpp>
#include <orrery/ecs/detail/term.hpp>

namespace orrery {
class JobPool;
}

namespace orrery::detail {
class SystemSetup;
}

namespace orrery::navigation::detail {

class Grounds;

/// Makes known to the world what the cache needs, while it still takes new types.
const orrery::detail::Resources::Slot& declare_ground(World& world);

class GroundUser {
 public:
  static constexpr unsigned need = orrery::detail::needs::nothing;

  explicit GroundUser(orrery::detail::SystemSetup& setup);

  void prepare() const;

 protected:
  [[nodiscard]] Grounds& grounds() const { return *static_cast<Grounds*>(slot_->value.get()); }

 private:
  const orrery::detail::Resources::Slot* slot_;
  /// The cache bakes on these threads for as long as a system lends them.
  std::shared_ptr<JobPool*> lent_pool_;
};

}  // namespace orrery::navigation::detail
