// Keeps the Child lists equal to the Parent components at every moment, so that the hierarchy is
// always a forest of living entities. Nothing here recurses.
#include <orrery/ecs/detail/storage.hpp>
#include <orrery/ecs/transform.hpp>

namespace orrery::detail {
namespace {

std::span<Child> children_at(Location where) {
  const Elements elements = where.elements(built_in::child);
  return {reinterpret_cast<Child*>(elements.bytes), elements.count};
}

}  // namespace

Entity Storage::parent_of(Entity entity) const {
  const std::byte* parent = entities_.locate(entity).find(built_in::parent);
  return parent != nullptr ? load<Entity>(parent) : Entity{};
}

Outcome Storage::check_parent(Entity entity, Entity parent) const {
  const Location where = entities_.locate(parent);
  if (where.chunk == nullptr || where.has(built_in::destroyed)) {
    return Outcome::parent_not_alive;
  }
  // A cycle is no longer than the entity has descendants. Counting those off while climbing costs
  // the lesser of the two, so neither a deep parent nor a large subtree is walked for nothing.
  for (Entity counted = entity; counted && parent; parent = parent_of(parent)) {
    if (parent == entity) {
      return Outcome::cycle;
    }
    counted = next_below(entity, counted);
  }
  return Outcome::done;
}

// The one after `at` in a depth-first walk of the tree under `top`, or none.
Entity Storage::next_below(Entity top, Entity at) const {
  if (const std::span<Child> children = children_at(entities_.locate(at)); !children.empty()) {
    return children.front().entity;
  }
  for (; at != top; at = parent_of(at)) {
    const std::span<Child> siblings = children_at(entities_.locate(parent_of(at)));
    if (const std::size_t next = child_places_[at.index()] + 1U; next < siblings.size()) {
      return siblings[next].entity;
    }
  }
  return {};
}

void Storage::reparent(Entity entity, Entity parent) {
  const Entity old = parent_of(entity);
  if (old == parent) {
    return;
  }
  if (old) {
    unlist_child(entity);
  }
  put(entity, {&component_type<Parent>, &parent});
  list_child(entity);
}

void Storage::list_child(Entity entity) {
  const Entity parent = parent_of(entity);
  for (const Entity member : {entity, parent}) {
    if (!entities_.locate(member).has(built_in::local_to_world)) {
      put(member, {&component_type<LocalToWorld>, &default_value_of<LocalToWorld>});
    }
  }
  if (entity.index() >= child_places_.size()) {
    child_places_.resize(entities_.indices());
  }
  const Location where = entities_.locate(parent);
  const std::size_t place = children_at(where).size();
  child_places_[entity.index()] = static_cast<std::uint32_t>(place);
  if (place == 0) {
    put(parent, {&component_type<Child>, &entity});
  } else {
    RawBuffer(where.find(built_in::child), component_type<Child>).insert(place, &entity, 1);
    touch(parent, built_in::child);
  }
}

void Storage::unlist_child(Entity entity) {
  const Entity parent = parent_of(entity);
  const Location where = entities_.locate(parent);
  const std::span<Child> children = children_at(where);
  if (children.size() == 1) {
    drop(parent, built_in::child);
    return;
  }
  const std::uint32_t place = child_places_[entity.index()];
  children[place] = children.back();
  child_places_[children[place].entity.index()] = place;
  RawBuffer(where.find(built_in::child), component_type<Child>).resize(children.size() - 1);
  touch(parent, built_in::child);
}

// The entity keeps its Parent, which is about to go along with the rest of it.
void Storage::leave_hierarchy(Entity entity) {
  while (entities_.locate(entity).has(built_in::child)) {
    const Entity child = children_at(entities_.locate(entity)).back().entity;
    unlist_child(child);
    drop(child, built_in::parent);
  }
  if (parent_of(entity)) {
    unlist_child(entity);
  }
}

}  // namespace orrery::detail
