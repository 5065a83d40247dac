#include "scene/body_edits.hpp"

#include <algorithm>

#include <orrery/ecs/audience.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/physics/character.hpp>
#include <orrery/physics/joint.hpp>
#include <orrery/physics/rigid_body.hpp>

namespace orrery::server {
namespace {

using physics::Joint;
using physics::RigidBody;

template <class... Ts>
bool is_among(const ComponentType& type) {
  return ((&type == &component_type<Ts>) || ...);
}

bool needs_new_zero(std::span<const std::byte> before, std::span<const std::byte> after) {
  if (before.empty() || after.empty()) {
    return !after.empty();
  }
  const auto a = detail::load<Joint>(before.data());
  const auto b = detail::load<Joint>(after.data());
  return a.kind != b.kind || a.body != b.body || a.base != b.base || a.anchor != b.anchor ||
         a.axis != b.axis || a.base_anchor != b.base_anchor;
}

}  // namespace

template <class T>
std::optional<T> BodyEdits::in_scene(std::size_t entity) const {
  const Blueprint::Part* part = scene_->find(entity, component_type<T>);
  return part != nullptr ? std::optional(detail::load<T>(part->bytes.data())) : std::nullopt;
}

/// Takes away the copy that physics made of an ancestor's component.
template <class T>
void BodyEdits::drop_copy(std::size_t entity) {
  if (scene_->find(entity, component_type<T>) == nullptr && world_->has<T>(real_[entity])) {
    world_->remove<T>(real_[entity]);
  }
}

BodyEdits::BodyEdits(World& world, const Blueprint& scene, std::span<const Entity> real)
    : world_(&world), scene_(&scene), real_(real) {
  for (std::size_t entity = 0; entity < real.size(); ++entity) {
    if (const std::optional<Parent> parent = in_scene<Parent>(entity)) {
      children_.emplace(parent->entity.index(), entity);
    }
    for (const std::size_t end : ends_of(entity)) {
      joints_at_.emplace(end, entity);
    }
  }
}

void BodyEdits::note(std::size_t entity, const ComponentType& type,
                     std::span<const std::byte> before, std::span<const std::byte> after) {
  if (is_among<Position, Rotation, Scale, Parent>(type) ||
      (is_among<Joint>(type) && needs_new_zero(before, after))) {
    open_.push_back(entity);
  } else if (is_among<Audience, Owner, Disabled>(type)) {
    for (const std::size_t member : family_of(entity)) {
      shown_otherwise_.insert(member);
      if (is_body(member) && in_scene<Parent>(member)) {
        open_.push_back(member);
      }
    }
  } else if (is_among<RigidBody, physics::Character>(type) && after.empty() &&
             in_scene<Parent>(entity)) {
    former_bodies_.insert(entity);
    open_.push_back(entity);
  }
}

void BodyEdits::restart() {
  while (!open_.empty()) {
    const std::size_t entity = open_.back();
    open_.pop_back();
    if (!moved_.insert(entity).second || !is_simulated(entity)) {
      continue;
    }
    if (is_body(entity) && (joints_at_.contains(entity) || in_scene<Parent>(entity))) {
      put_back(entity);
    }
    detach(entity);
    for (const auto* relation : {&children_, &joints_at_}) {
      for (auto [next, end] = relation->equal_range(entity); next != end; ++next) {
        open_.push_back(next->second);
      }
    }
    // A static base holds other joints too, which have not moved.
    for (const std::size_t end : ends_of(entity)) {
      if (is_body(end)) {
        open_.push_back(end);
      }
    }
  }
}

bool BodyEdits::outdates(const Blueprint::Spawner& spawner) const {
  const auto is_touched = [this](Entity entity) {
    return entity && (moved_.contains(entity.index()) || shown_otherwise_.contains(entity.index()));
  };
  const std::size_t prefab = spawner.prefab.index();
  const bool leaves_parent = std::ranges::any_of(family_of(prefab), [&](std::size_t member) {
    return is_body(member) && (member != prefab || spawner.parent);
  });
  return (joints_at_.contains(prefab) && moved_.contains(prefab)) ||
         (leaves_parent && (is_touched(spawner.prefab) || is_touched(spawner.parent)));
}

std::set<std::size_t> BodyEdits::family_of(std::size_t entity) const {
  std::set<std::size_t> family{entity};
  for (std::vector<std::size_t> parents{entity}; !parents.empty();) {
    auto [child, end] = children_.equal_range(parents.back());
    for (parents.pop_back(); child != end; ++child) {
      if (family.insert(child->second).second) {
        parents.push_back(child->second);
      }
    }
  }
  return family;
}

std::vector<std::size_t> BodyEdits::ends_of(std::size_t holder) const {
  std::vector<std::size_t> ends;
  if (const std::optional<Joint> joint = in_scene<Joint>(holder)) {
    ends.push_back(joint->body ? joint->body.index() : holder);
    if (joint->base) {
      ends.push_back(joint->base.index());
    }
  }
  return ends;
}

bool BodyEdits::is_simulated(std::size_t entity) const {
  const Entity real = real_[entity];
  return world_->alive(real) && !world_->has<Destroyed>(real) && !world_->has<Prefab>(real);
}

bool BodyEdits::is_body(std::size_t entity) const {
  return world_->has<RigidBody>(real_[entity]) || world_->has<physics::Character>(real_[entity]) ||
         former_bodies_.contains(entity);
}

// A child gets its Parent back, and the next step takes that away as the first one did.
void BodyEdits::put_back(std::size_t entity) {
  const Entity real = real_[entity];
  if (const std::optional<Parent> parent = in_scene<Parent>(entity)) {
    if (!is_simulated(parent->entity.index())) {
      return;
    }
    world_->add(real, Parent{real_[parent->entity.index()]});
    if (world_->has<Scale>(real)) {
      world_->set(real, in_scene<Scale>(entity).value_or(Scale{}));
    }
    if (shown_otherwise_.contains(entity)) {
      drop_copy<Audience>(entity);
      drop_copy<Owner>(entity);
      drop_copy<Disabled>(entity);
    }
  }
  world_->add(real, in_scene<Position>(entity).value_or(Position{}));
  world_->add(real, in_scene<Rotation>(entity).value_or(Rotation{}));
  if (const auto* present = world_->find<RigidBody>(real)) {
    const RigidBody first = in_scene<RigidBody>(entity).value_or(RigidBody{});
    RigidBody body = *present;
    body.velocity = first.velocity;
    body.angular_velocity = first.angular_velocity;
    world_->set(real, body);
  }
}

void BodyEdits::detach(std::size_t holder) {
  const std::optional<Joint> first = in_scene<Joint>(holder);
  if (const auto* present = world_->find<Joint>(real_[holder]); present != nullptr && first) {
    Joint joint = *present;
    joint.attached = first->attached;
    joint.base_anchor = first->base_anchor;
    world_->set(real_[holder], joint);
  }
}

}  // namespace orrery::server
