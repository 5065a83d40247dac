// In its first step, physics takes a body out of its parent's frame, and notes each joint's zero.
// An edit of the scene cannot patch those field by field, so the bodies that it touches start again
// as the scene has them.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include <orrery/ecs/world.hpp>

#include "scene/blueprint.hpp"

namespace orrery::server {

/// Entities are given by their positions in the new scene. Its arguments must outlive it.
class BodyEdits {
 public:
  /// `real` has the entity for each position.
  BodyEdits(World& world, const Blueprint& scene, std::span<const Entity> real);

  /// Takes an edit that has been written. A value is empty in the version that lacks the component.
  void note(std::size_t entity, const ComponentType& type, std::span<const std::byte> before,
            std::span<const std::byte> after);
  /// Once all are noted.
  void restart();
  /// After that: whether the spawner's copies are bodies that have to be made again.
  [[nodiscard]] bool outdates(const Blueprint::Spawner& spawner) const;

 private:
  template <class T>
  [[nodiscard]] std::optional<T> in_scene(std::size_t entity) const;
  template <class T>
  void drop_copy(std::size_t entity);
  /// It and its descendants.
  [[nodiscard]] std::set<std::size_t> family_of(std::size_t entity) const;
  [[nodiscard]] std::vector<std::size_t> ends_of(std::size_t holder) const;
  [[nodiscard]] bool is_simulated(std::size_t entity) const;
  [[nodiscard]] bool is_body(std::size_t entity) const;
  void put_back(std::size_t entity);
  void detach(std::size_t holder);

  World* world_;
  const Blueprint* scene_;
  std::span<const Entity> real_;
  std::multimap<std::size_t, std::size_t> children_;
  /// From each end of a joint to the entity that has the Joint.
  std::multimap<std::size_t, std::size_t> joints_at_;

  /// Those that `restart` has yet to visit, and those that it has.
  std::vector<std::size_t> open_;
  std::set<std::size_t> moved_;
  /// Their Audience, Owner or Disabled was edited, or an ancestor's.
  std::set<std::size_t> shown_otherwise_;
  std::set<std::size_t> former_bodies_;
};

}  // namespace orrery::server
