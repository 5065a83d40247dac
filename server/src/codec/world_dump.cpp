#include "codec/world_dump.hpp"

#include <orrery/ecs/query.hpp>

namespace orrery::server {

WorldDump::WorldDump(World& world, const std::string& path)
    : world_(&world),
      codec_(world.storage().registry(), ComponentCodec::Scope::exact),
      writer_(path, codec_.schema()) {}

void WorldDump::write() {
  writer_.tick(world_->time().tick);
  for (const Entity entity : Query<Including<Disabled>>(*world_).entities()) {
    writer_.entity(entity.id());
    const detail::Location where = world_->storage().entities().locate(entity);
    for (std::size_t component = 0; component < codec_.ids().size(); ++component) {
      if (const detail::ComponentId id = codec_.ids()[component]; where.has(id)) {
        const detail::Elements values = where.elements(id);
        writer_.component(component, codec_.words(component, values.bytes, values.count),
                          where.enabled(id));
      }
    }
  }
  writer_.close();
}

}  // namespace orrery::server
