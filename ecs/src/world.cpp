#include <algorithm>

#include <orrery/ecs/error.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/ecs/world.hpp>

#include "schedule_memory.hpp"

namespace orrery {

using detail::Outcome;

World::World(WorldSettings settings)
    : settings_(settings), memory_(std::make_unique<detail::ScheduleMemory>()) {
  if (settings.tick_rate == 0) {
    throw Error("a world's tick rate must be at least 1");
  }
  time_.dt = 1.0F / static_cast<float>(settings.tick_rate);
}

World::World(const World& original)
    : settings_(original.settings_),
      time_(original.time_),
      storage_(original.storage_),
      memory_(std::make_unique<detail::ScheduleMemory>(*original.memory_)) {
  for (detail::DeferredCommands& commands : memory_->deferred) {
    commands.in_use = false;
  }
  for (const auto& [key, extension] : original.extensions_) {
    extension->copy_into(*this);
  }
}

World::~World() = default;

World World::clone() const {
  storage_.safety().check_structure(nullptr);
  return {*this};
}

std::vector<Entity> World::create_all(std::size_t count,
                                      std::span<const detail::ComponentValue> values) {
  storage_.entities().require_room(count);
  for (const detail::ComponentValue& value : values) {
    if (value.type->singleton && count > 1) {
      detail::refuse(Outcome::second_singleton, {}, value.type);
    }
  }
  std::vector<Entity> entities(count);
  std::ranges::generate(entities, [&] { return storage_.create(values); });
  return entities;
}

Entity World::instantiate(Entity original) {
  Entity copy;
  require(storage_.instantiate(original, {&copy, 1}), original, nullptr);
  return copy;
}

std::vector<Entity> World::instantiate(Entity original, std::size_t count) {
  storage_.safety().check_structure(nullptr);
  storage_.entities().require_room(count);
  storage_.entities().require_room(count * storage_.group_size(original));
  std::vector<Entity> copies(count);
  require(storage_.instantiate(original, copies), original, nullptr);
  return copies;
}

// An entity may be gone by its turn, because it is listed twice or is in another's group.
void World::destroy(Batch entities) {
  for (const Entity entity : living(entities)) {
    storage_.destroy(entity);
  }
}

void World::add_to_all(Batch entities, detail::ComponentValue value, bool must_have) {
  const std::vector<Entity> all = living(entities);
  for (const Entity entity : all) {
    if (must_have && storage_.find(entity, *value.type) == nullptr) {
      detail::refuse(Outcome::lacks_component, entity, value.type);
    }
    if (value.type->singleton && entity != all.front()) {
      detail::refuse(Outcome::second_singleton, entity, value.type);
    }
    require(storage_.check_add(entity, value), entity, value.type);
  }
  for (const Entity entity : all) {
    storage_.add(entity, value);
  }
}

void World::remove_from_all(Batch entities, const ComponentType& type) {
  const std::vector<Entity> all = entities.entities();
  for (const Entity entity : all) {
    require(storage_.check_remove(entity, type), entity, &type);
  }
  for (const Entity entity : all) {
    storage_.remove(entity, type);
  }
}

std::vector<Entity> World::living(Batch entities) const {
  std::vector<Entity> all = entities.entities();
  for (const Entity entity : all) {
    require(alive(entity) ? Outcome::done : Outcome::not_alive, entity, nullptr);
  }
  return all;
}

std::byte* World::writable_slot_of(Entity entity, const ComponentType& type) {
  std::byte* slot = slot_of(entity, type);
  require(&type == &component_type<Child> ? Outcome::maintained : Outcome::done, entity, &type);
  storage_.safety().check(type, true);
  storage_.touch(entity, storage_.registry().find(type));
  return slot;
}

detail::Extension* World::find_extension(const void* key) const {
  const auto found = std::ranges::find(extensions_, key, [](const auto& own) { return own.first; });
  return found != extensions_.end() ? found->second.get() : nullptr;
}

detail::Extension& World::add_extension(const void* key,
                                        std::unique_ptr<detail::Extension> extension) {
  return *extensions_.emplace_back(key, std::move(extension)).second;
}

std::size_t World::size() const {
  std::size_t count = 0;
  for (const auto& archetype : storage_.archetypes()) {
    count += archetype->has(detail::built_in::prefab) ? 0 : archetype->size();
  }
  return count;
}

}  // namespace orrery
