#include "systems/drawings.hpp"

#include <orrery/ecs/debug_draw.hpp>
#include <orrery/ecs/resource.hpp>

#include "dynamics/physics_state.hpp"

namespace orrery::physics::detail {
namespace {

/// Nothing while nobody watches. A system may know that only if it changes nothing.
struct WatchedDraw : std::optional<DebugDraw> {};

}  // namespace
}  // namespace orrery::physics::detail

template <>
struct orrery::detail::Parameter<orrery::physics::detail::WatchedDraw> : Parameter<DebugDraw> {
  using Parameter<DebugDraw>::Parameter;
  [[nodiscard]] auto open(const Task& task) const {
    return same_for_every_row(physics::detail::WatchedDraw{
        layer->drawing ? std::optional(Parameter<DebugDraw>::open(task)(0)) : std::nullopt});
  }
};

namespace orrery::physics::detail {
namespace {

void show_contacts(Resource<const PhysicsState> state, WatchedDraw draw) {
  if (!draw) {
    return;
  }
  const auto mark = [&](const Vec3& point, const Vec3& normal, Colour colour) {
    draw->box(point, splat(0.06F), {}, colour);
    draw->line(point, point + (normal * 0.3F), colour);
  };
  state->bodies.each([&](const BodyState& body) {
    for (const Manifold& manifold : body.manifolds) {
      if (manifold.total_impulse > 0) {
        mark(manifold.world_point, manifold.world_normal, {60, 255, 230});
      }
    }
  });
  for (const Contact& contact : state->trigger_contacts) {
    mark(contact.point, contact.normal, {255, 210, 60});
  }
}

void show_sleep(Resource<const PhysicsState> state, WatchedDraw draw) {
  if (!draw) {
    return;
  }
  state->bodies.each([&](const BodyState& body) {
    if (body.activity == Activity::asleep && !body.box.empty()) {
      draw->box(body.box.centre(), body.box.size(), {}, {90, 160, 255});
    }
  });
}

}  // namespace

void add_drawings(Module& module) {
  module.system<show_contacts>("physics.show_contacts").in("physics");
  module.system<show_sleep>("physics.show_sleep").in("physics");
}

}  // namespace orrery::physics::detail
