#include <algorithm>
#include <optional>

#include <orrery/ecs/detail/query_core.hpp>
#include <orrery/ecs/detail/resources.hpp>
#include <orrery/ecs/error.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/ecs/world.hpp>

#include "storage/read_ahead.hpp"
#include "storage/schedule_memory.hpp"

namespace orrery {
namespace {

using detail::Outcome;

// The archetypes that have entities and match, unless the query goes by single rows in any of them.
std::optional<std::vector<detail::Archetype*>> whole_archetypes(detail::QueryCore* query,
                                                                const detail::Storage& storage) {
  if (query == nullptr || &query->storage() != &storage) {
    return std::nullopt;
  }
  std::vector<detail::Archetype*> whole;
  for (detail::Archetype* archetype : query->selection().refresh()) {
    if (archetype->size() != 0) {
      if (!query->selection().matches_all_of(*archetype)) {
        return std::nullopt;
      }
      whole.push_back(archetype);
    }
  }
  return whole;
}

}  // namespace

World::World(WorldSettings settings)
    : settings_(settings),
      memory_(std::make_unique<detail::ScheduleMemory>()),
      resources_(std::make_unique<detail::Resources>(*this)) {
  if (settings.tick_rate == 0) {
    throw Error("a world's tick rate must be at least 1");
  }
  time_.dt = 1.0F / static_cast<float>(settings.tick_rate);
}

World::World(const World& original)
    : settings_(original.settings_),
      time_(original.time_),
      storage_(original.storage_),
      memory_(std::make_unique<detail::ScheduleMemory>(*original.memory_)),
      resources_(std::make_unique<detail::Resources>(*this)) {
  for (detail::DeferredCommands& commands : memory_->deferred) {
    commands.in_use = false;
  }
  for (const auto& [key, extension] : original.extensions_) {
    extension->copy_into(*this);
  }
  for (const detail::Resources::Slot& slot : original.resources_->slots()) {
    if (!slot.type->is_cache()) {
      resources_->load(*slot.type, detail::Resources::save(slot), slot.type->version);
    }
  }
}

World::~World() = default;

World World::clone() const {
  storage_.safety().check_structure(nullptr);
  return {*this};
}

Entity World::instantiate(Entity original) {
  const Entity copy = storage_.instantiate(original);
  require(copy ? Outcome::done : Outcome::not_alive, original, nullptr);
  return copy;
}

// An entity may be gone by its turn, because it is listed twice or is in another's group.
void World::destroy(Batch entities) { storage_.destroy_many(living(entities)); }

void World::add_to_all(Batch entities, detail::ComponentValue value, bool must_have) {
  const detail::ComponentId plain = storage_.registry().find_plain(*value.type);
  if (const auto whole = whole_archetypes(entities.query_, storage_);
      whole && !must_have && plain != detail::no_component &&
      std::ranges::none_of(*whole, [&](const auto* archetype) { return archetype->has(plain); })) {
    for (detail::Archetype* archetype : *whole) {
      storage_.add_to_all(*archetype, value);
    }
    return;
  }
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
  each_fetched(storage_.entities(), all, [&](Entity entity) { storage_.add(entity, value); });
}

void World::remove_from_all(Batch entities, const ComponentType& type) {
  const detail::ComponentId plain = storage_.registry().find_plain(type);
  if (const auto whole = whole_archetypes(entities.query_, storage_);
      whole && plain != detail::no_component) {
    for (detail::Archetype* archetype : *whole) {
      if (archetype->has(plain)) {
        storage_.remove_from_all(*archetype, type);
      }
    }
    return;
  }
  const std::vector<Entity> all = entities.entities();
  for (const Entity entity : all) {
    require(storage_.check_remove(entity, type), entity, &type);
  }
  each_fetched(storage_.entities(), all, [&](Entity entity) { storage_.remove(entity, type); });
}

std::vector<Entity> World::living(Batch entities) const {
  std::vector<Entity> all = entities.entities();
  for (const Entity entity : all) {
    require(alive(entity) ? Outcome::done : Outcome::not_alive, entity, nullptr);
  }
  return all;
}

void World::refuse_missing(Entity entity, const ComponentType& type) const {
  detail::refuse(alive(entity) ? Outcome::lacks_component : Outcome::not_alive, entity, &type);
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
