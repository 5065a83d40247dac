#include "world_dump.hpp"

#include <algorithm>

#include <orrery/ecs/query.hpp>

namespace orrery::server {

WorldDump::WorldDump(World& world, const std::string& path)
    : world_(&world),
      codec_(world.storage().registry(), ComponentCodec::Scope::exact),
      writer_(path, codec_.schema()) {}

void WorldDump::write() {
  std::vector<Entity> entities;
  Query<Entity>(*world_).each([&](Entity entity) { entities.push_back(entity); });
  std::ranges::sort(entities);

  writer_.tick(world_->time().tick);
  for (const Entity entity : entities) {
    writer_.entity(entity.id());
    const detail::Location where = world_->storage().entities().locate(entity);
    for (std::size_t component = 0; component < codec_.ids().size(); ++component) {
      if (const std::byte* value = where.find(codec_.ids()[component])) {
        writer_.component(component, codec_.words(component, value));
      }
    }
  }
  writer_.close();
}

}  // namespace orrery::server
