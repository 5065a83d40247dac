// The module: its settings, and the system that chooses what the history records.
#include <algorithm>
#include <cmath>
#include <vector>

#include <orrery/ecs/detail/tick_count.hpp>
#include <orrery/ecs/rewind.hpp>
#include <orrery/ecs/transform.hpp>

#include "rewind/pose_history.hpp"

namespace orrery {
namespace {

/// Past the limit, for the snapshot before the oldest moment that a player may see.
constexpr float snapshot_margin_seconds = 0.25F;

/// Only its memory is kept from one tick to the next.
struct RecordedEntities {
  std::vector<Entity> list;
};

void add_relatives(const World& world, std::vector<Entity>& entities) {
  const std::size_t marked = entities.size();
  const auto is_listed = [&](Entity entity) {
    return world.has<Rewindable>(entity) && !world.has<Disabled>(entity);
  };
  for (std::size_t next = 0; next < entities.size(); ++next) {
    if (!world.has<Child>(entities[next])) {
      continue;
    }
    for (const Child& child : world.read_buffer<Child>(entities[next])) {
      if (!is_listed(child.entity)) {
        entities.push_back(child.entity);
      }
    }
  }
  for (std::size_t index = 0; index < marked; ++index) {
    for (const auto* parent = world.find<Parent>(entities[index]);
         parent != nullptr && !is_listed(parent->entity);
         parent = world.find<Parent>(parent->entity)) {
      entities.push_back(parent->entity);
    }
  }
}

void record_poses(World& world, const Query<Entity, With<Rewindable>>& marked,
                  Resource<detail::PoseHistory> history, Cache<RecordedEntities> recorded) {
  std::vector<Entity>& entities = recorded->list;
  entities.clear();
  marked.each([&](Entity entity) { entities.push_back(entity); });
  add_relatives(world, entities);
  std::ranges::sort(entities);
  entities.erase(std::ranges::unique(entities).begin(), entities.end());

  const RewindSettings settings = detail::rewind_settings(world);
  const std::uint64_t tick = world.time().tick;
  const std::uint64_t kept = detail::ticks_in(settings.limit_seconds + snapshot_margin_seconds,
                                              world.settings().tick_rate);
  history->record(world, entities, tick - std::min(tick, kept), settings.max_metres_per_tick);
}

}  // namespace

bool detail::rewinds(const World& world) {
  return world.storage().registry().find(component_type<RewindSettings>) != no_component;
}

RewindSettings detail::rewind_settings(const World& world) {
  const auto* given =
      rewinds(world) ? world.find<RewindSettings>(world.holder<RewindSettings>()) : nullptr;
  const RewindSettings usual;
  if (given == nullptr) {
    return usual;
  }
  const auto in_range = [&](float RewindSettings::* field, float most) {
    return std::isnan(given->*field) ? usual.*field : std::clamp(given->*field, 0.F, most);
  };
  return {in_range(&RewindSettings::limit_seconds, 5),
          in_range(&RewindSettings::allowance_seconds, 5),
          in_range(&RewindSettings::max_metres_per_tick, 1e30F)};
}

void install_rewind(Module& module) {
  module.components<Rewindable, RewindSettings, ViewDelay>();
  module.system<record_poses>("rewind.record").in("Presentation").last();
}

}  // namespace orrery
