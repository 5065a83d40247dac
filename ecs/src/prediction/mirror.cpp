#include <algorithm>

#include <orrery/ecs/detail/mirror.hpp>

#include "snapshot/world_image.hpp"

namespace orrery::detail {
namespace {

/// The other world may grow by this much before room must be made again.
constexpr std::uint32_t spare_indices = 1024;
constexpr std::uint32_t own_indices = 256;
/// So high that a reference to an entity which is not shown names none of the world's own.
constexpr std::uint32_t first_own_generation = temporary_generation / 2;

}  // namespace

void Mirror::make_room_for(Entity entity) {
  for (const Entity own : own_entities()) {
    erase(own);
  }
  if (has_room_for(entity)) {
    return;
  }
  EntityTable& table = WorldImage::entities(world_->storage());
  auto& records = WorldImage::records(table);
  first_own_ = entity.index() + spare_indices;
  records.resize(std::max<std::size_t>(records.size(), first_own_ + own_indices));
  auto& free = WorldImage::free(table);
  free.clear();
  for (auto index = static_cast<std::uint32_t>(records.size()); index-- > first_own_;) {
    records[index].generation = std::max(records[index].generation, first_own_generation);
    free.push_back(index);
  }
}

void Mirror::place(Entity entity) {
  if (world_->alive(entity)) {
    return;
  }
  EntityTable& table = WorldImage::entities(world_->storage());
  erase(table.at(entity.index()));
  WorldImage::records(table)[entity.index()].generation = entity.generation();
  WorldImage::free(table).push_back(entity.index());
  world_->storage().create({});
}

void Mirror::erase(Entity entity) {
  Storage& storage = world_->storage();
  storage.destroy(entity);
  for (const ComponentType* type : storage.registry().types()) {
    if (type->cleanup && world_->alive(entity)) {
      storage.remove(entity, *type);
    }
  }
}

void Mirror::prepare_tick(std::uint64_t last_tick) {
  std::erase_if(WorldImage::free(WorldImage::entities(world_->storage())),
                [this](std::uint32_t index) { return index < first_own_; });
  WorldImage::time(*world_).tick = last_tick;
  // Commands that wait are not rolled back, so they are left to the other world.
  ScheduleMemory& memory = WorldImage::memory(*world_);
  memory.delayed.clear();
  for (DeferredCommands& commands : memory.deferred) {
    commands.buffer.clear();
  }
}

std::vector<Entity> Mirror::own_entities() const {
  std::vector<Entity> own;
  const EntityTable& table = world_->storage().entities();
  for (std::uint32_t index = first_own_; index < table.indices(); ++index) {
    if (world_->alive(table.at(index))) {
      own.push_back(table.at(index));
    }
  }
  return own;
}

}  // namespace orrery::detail
