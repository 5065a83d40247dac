// What a schedule's systems have in common. It outlives any one set of them.
#pragma once

#include <map>
#include <memory>
#include <memory_resource>
#include <vector>

#include <orrery/ecs/detail/probe.hpp>
#include <orrery/ecs/detail/schedule_times.hpp>
#include <orrery/ecs/detail/system.hpp>
#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/world.hpp>

#include "schedule/locked_resource.hpp"
#include "spatial/spatial_index.hpp"
#include "storage/schedule_memory.hpp"

namespace orrery::detail {

struct Workspace {
  World& world;
  ScheduleMemory& memory;
  JobPool& pool;
  bool wide;
  Probe& probe = world.extension<Probe>();
  ScheduleTimes& times = world.extension<ScheduleTimes>();
  /// An index lasts as long as a system uses it.
  std::vector<std::weak_ptr<SpatialIndex>> indexes{};
  /// By lane.
  std::vector<Arena> temps{pool.threads()};
  LockedResource<Arena> tick_memory{};
  LockedResource<std::pmr::unsynchronized_pool_resource> persistent_memory{};
};

/// This tick's lists, queues and multi-maps, by identity.
using Channels = std::map<const void*, Channel>;

}  // namespace orrery::detail
