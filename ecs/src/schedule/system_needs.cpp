#include "schedule/system_needs.hpp"

#include <algorithm>
#include <array>

#include <orrery/ecs/error.hpp>

namespace orrery::detail {

SystemNeeds::SystemNeeds(Workspace& shared, Channels& all_channels, const OrderedSystem& system)
    : workspace(shared),
      channels(all_channels),
      name(system.nesting.front()->name),
      memory(shared.memory.systems[name]),
      next_point(
          std::array{Playback::end_initialization, Playback::end_simulation,
                     Playback::begin_initialization}[static_cast<std::size_t>(system.phase)]),
      own(shared.world.storage()) {}

SystemNeeds::~SystemNeeds() {
  for (DeferredCommands* commands : buffers) {
    commands->in_use = false;
  }
}

std::shared_ptr<QueryCore> SystemNeeds::query(Role role) {
  others.push_back({role, std::make_shared<QueryCore>(own.storage())});
  return others.back().core;
}

const PointTree& SystemNeeds::spatial_index(Filter filter) {
  if (!filter.written.empty()) {
    throw Error("gives Nearby a Written filter, which an index cannot follow");
  }
  std::erase_if(workspace.indexes, [](const auto& index) { return index.expired(); });
  const auto found = std::ranges::find(workspace.indexes, filter,
                                       [](const auto& index) { return index.lock()->filter(); });
  if (found != workspace.indexes.end()) {
    indexes.push_back(found->lock());
  } else {
    indexes.push_back(std::make_shared<SpatialIndex>(own.storage(), workspace.pool, filter));
    workspace.indexes.push_back(indexes.back());
  }
  accesses.push_back({indexes.back().get(), {}, false});
  return indexes.back()->tree();
}

const ObservedChanges& SystemNeeds::observe(const ComponentType& type) {
  const ComponentId component = own.storage().registry().id_of(type);
  const auto found = std::ranges::find(observers, component, &Observer::component);
  if (found != observers.end()) {
    return found->changes();
  }
  accesses.push_back({&type, type.name, false});
  return observers.emplace_back(own.storage(), component, memory.shadows[component]).changes();
}

CommandBuffer& SystemNeeds::commands(std::optional<Playback> point) {
  const Playback when = point.value_or(next_point);
  const auto found = std::ranges::find(buffers, when, &DeferredCommands::point);
  if (found != buffers.end()) {
    return (*found)->buffer;
  }
  std::list<DeferredCommands>& deferred = workspace.memory.deferred;
  deferred.push_back({name, when, 0, CommandBuffer(workspace.pool.threads()), true});
  return buffers.emplace_back(&deferred.back())->buffer;
}

KeyedRecords& SystemNeeds::channel_writer(const void* channel, std::size_t value_size) {
  accesses.push_back({channel, {}, true});
  outputs.push_back({KeyedRecords(workspace.pool.threads()), value_size, &channels[channel]});
  return outputs.back().records;
}

Channel& SystemNeeds::channel_reader(const void* channel, const char* kind, bool writes) {
  if (!channels.contains(channel)) {
    throw Error("takes a " + std::string(kind) +
                " that no earlier system writes: order it after one that has the " + kind +
                "Writer");
  }
  accesses.push_back({channel, {}, writes});
  return channels.at(channel);
}

World& SystemNeeds::whole_world() {
  takes_world = true;
  return workspace.world;
}

void SystemNeeds::uses(const void* resource, bool writes) {
  accesses.push_back({resource, {}, writes});
  serial |= writes;
}

void SystemNeeds::takes_copy_of(const ComponentType& type) {
  if (const std::string component(type.name); type.size != 0) {
    warnings.push_back("system '" + name + "' takes " + component +
                       " by value, so whatever it writes there is lost: take " + component +
                       "& to write, or const " + component + "& to read");
  }
}

void SystemNeeds::seal(bool has_rows) {
  own.seal();
  for (const auto& [role, core] : others) {
    core->seal();
    serial |= core->writes();
    accesses.insert(accesses.end(), core->accesses().begin(), core->accesses().end());
    if (takes_world && role != Role::query && role != Role::requirement) {
      throw Error(
          "takes the World, whose changes would outdate its lookups and singletons: get "
          "those from the World too");
    }
  }
  if (!has_rows) {
    return;
  }
  const auto shares_rows = [&](const OtherQuery& other) -> const Access* {
    return other.role == Role::requirement ? nullptr
                                           : find_conflict(own.accesses(), other.core->accesses());
  };
  if (const auto other = std::ranges::find_if(others, shares_rows);
      !serial && other != others.end()) {
    throw Error("writes " + std::string(shares_rows(*other)->name) +
                " and also looks it up on entities that it may be writing: give the Lookup or "
                "Query a With<T> and the system a Without<T>, or write it with a command");
  }
  accesses.insert(accesses.end(), own.accesses().begin(), own.accesses().end());
}

}  // namespace orrery::detail
