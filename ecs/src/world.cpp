#include <orrery/ecs/error.hpp>
#include <orrery/ecs/world.hpp>

namespace orrery {

World::World(WorldSettings settings) : settings_(settings) {
  if (settings.tick_rate == 0) {
    throw Error("a world's tick rate must be at least 1");
  }
  time_.dt = 1.0F / static_cast<float>(settings.tick_rate);
}

Entity World::instantiate(Entity original) {
  const Entity copy = storage_.instantiate(original);
  if (!copy) {
    throw_missing(original, nullptr);
  }
  return copy;
}

void World::destroy(Entity entity) {
  if (!storage_.destroy(entity)) {
    throw_missing(entity, nullptr);
  }
}

std::size_t World::size() const {
  std::size_t count = 0;
  for (const auto& archetype : storage_.archetypes()) {
    count += archetype->has(storage_.prefab_tag()) ? 0 : archetype->size();
  }
  return count;
}

void World::throw_missing(Entity entity, const ComponentType* type) const {
  const std::string subject = "entity " + std::to_string(entity.id());
  if (type != nullptr && alive(entity)) {
    throw Error(subject + " has no " + std::string(type->name));
  }
  throw Error(subject + " is not alive");
}

}  // namespace orrery
