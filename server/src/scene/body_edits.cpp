#include "scene/body_edits.hpp"

#include <map>
#include <optional>
#include <set>

#include <orrery/ecs/transform.hpp>
#include <orrery/physics/character.hpp>
#include <orrery/physics/joint.hpp>
#include <orrery/physics/rigid_body.hpp>

namespace orrery::server {
namespace {

using physics::Joint;
using physics::RigidBody;

class BodyRestart {
 public:
  BodyRestart(World& world, const Blueprint& scene, std::span<const Entity> real)
      : world_(&world), scene_(&scene), real_(real) {
    for (std::size_t holder = 0; holder < real.size(); ++holder) {
      for (const std::size_t end : ends_of(holder)) {
        joints_at_.emplace(end, holder);
      }
    }
  }

  void run(std::vector<std::size_t> open) {
    for (std::set<std::size_t> seen; !open.empty();) {
      const std::size_t index = open.back();
      open.pop_back();
      if (!seen.insert(index).second || !is_simulated(index)) {
        continue;
      }
      if (is_body(index) && (joints_at_.contains(index) || in_scene<Parent>(index))) {
        put_back(index);
      }
      for (auto [next, last] = joints_at_.equal_range(index); next != last; ++next) {
        open.push_back(next->second);
      }
      detach(index);
      // A static base holds other joints too, which have not moved.
      for (const std::size_t end : ends_of(index)) {
        if (is_body(end)) {
          open.push_back(end);
        }
      }
    }
  }

 private:
  template <class T>
  [[nodiscard]] std::optional<T> in_scene(std::size_t index) const {
    const Blueprint::Part* part = scene_->find(index, component_type<T>);
    return part != nullptr ? std::optional(detail::load<T>(part->bytes.data())) : std::nullopt;
  }

  [[nodiscard]] std::vector<std::size_t> ends_of(std::size_t holder) const {
    std::vector<std::size_t> ends;
    if (const std::optional<Joint> joint = in_scene<Joint>(holder)) {
      ends.push_back(joint->body ? joint->body.index() : holder);
      if (joint->base) {
        ends.push_back(joint->base.index());
      }
    }
    return ends;
  }

  [[nodiscard]] bool is_simulated(std::size_t index) const {
    const Entity entity = real_[index];
    return world_->alive(entity) && !world_->has<Destroyed>(entity) && !world_->has<Prefab>(entity);
  }

  [[nodiscard]] bool is_body(std::size_t index) const {
    return world_->has<RigidBody>(real_[index]) || world_->has<physics::Character>(real_[index]);
  }

  // A child gets its Parent back, and the next step takes that away as the first one did.
  void put_back(std::size_t index) {
    const Entity entity = real_[index];
    if (const std::optional<Parent> parent = in_scene<Parent>(index)) {
      if (!is_simulated(parent->entity.index())) {
        return;
      }
      world_->add(entity, Parent{real_[parent->entity.index()]});
      if (world_->has<Scale>(entity)) {
        world_->set(entity, in_scene<Scale>(index).value_or(Scale{}));
      }
    }
    world_->add(entity, in_scene<Position>(index).value_or(Position{}));
    world_->add(entity, in_scene<Rotation>(index).value_or(Rotation{}));
    if (const auto* present = world_->find<RigidBody>(entity)) {
      const RigidBody first = in_scene<RigidBody>(index).value_or(RigidBody{});
      RigidBody body = *present;
      body.velocity = first.velocity;
      body.angular_velocity = first.angular_velocity;
      world_->set(entity, body);
    }
  }

  void detach(std::size_t holder) {
    const std::optional<Joint> first = in_scene<Joint>(holder);
    if (const auto* present = world_->find<Joint>(real_[holder]); present != nullptr && first) {
      Joint joint = *present;
      joint.attached = first->attached;
      joint.base_anchor = first->base_anchor;
      world_->set(real_[holder], joint);
    }
  }

  World* world_;
  const Blueprint* scene_;
  std::span<const Entity> real_;
  /// From each end of a joint to the entity that has the Joint.
  std::multimap<std::size_t, std::size_t> joints_at_;
};

}  // namespace

bool moves_bodies(const ComponentType& type, std::span<const std::byte> before,
                  std::span<const std::byte> after) {
  if (&type == &component_type<Joint> && !before.empty() && !after.empty()) {
    const auto a = detail::load<Joint>(before.data());
    const auto b = detail::load<Joint>(after.data());
    return a.kind != b.kind || a.body != b.body || a.base != b.base || a.anchor != b.anchor ||
           a.axis != b.axis || a.base_anchor != b.base_anchor;
  }
  return &type == &component_type<Position> || &type == &component_type<Rotation> ||
         &type == &component_type<Scale> || &type == &component_type<Parent>;
}

void restart_bodies(World& world, const Blueprint& scene, std::span<const Entity> real,
                    std::vector<std::size_t> moved) {
  BodyRestart(world, scene, real).run(std::move(moved));
}

}  // namespace orrery::server
