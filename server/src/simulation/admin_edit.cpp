#include "simulation/admin_edit.hpp"

#include <algorithm>
#include <bit>

#include <orrery/ecs/error.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/player.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/ecs/world.hpp>
#include <orrery/server/command.hpp>

#include "base/spelling.hpp"
#include "simulation/entity_changes.hpp"

namespace orrery::server {
namespace {

/// What is left to do once an edit has been checked. It cannot fail.
using Deed = std::function<Entity()>;

Entity living(const World& world, const Json& id) {
  const auto entity = std::bit_cast<Entity>(id.get<std::uint64_t>());
  if (!world.alive(entity)) {
    detail::refuse(detail::Outcome::not_alive, entity, nullptr);
  }
  return entity;
}

Deed plan_copy(World& world, Entity original) {
  const std::size_t size = world.storage().group_size(original);
  const auto is_player_or_service = [&world](Entity entity) {
    return world.has<Player>(entity) || world.has<Service>(entity);
  };
  if (size == 0 || is_player_or_service(original) ||
      (world.has<Linked>(original) && std::ranges::any_of(world.read_buffer<Linked>(original),
                                                          is_player_or_service, &Linked::entity))) {
    throw Error("a player, a service or a destroyed entity cannot be copied");
  }
  world.storage().entities().require_room(size);
  return [&world, original] { return world.instantiate(original); };
}

Deed plan_switch(Schedule& schedule, const std::string& name, bool enabled) {
  const auto names =
      names_of(schedule.module().contents().entries, &detail::SystemDefinition::name);
  if (std::ranges::find(names, name) == names.end()) {
    throw Error(unknown_name("system or group", name.substr(0, 100), names));
  }
  return [&schedule, name, enabled] {
    schedule.set_enabled(name, enabled);
    return Entity{};
  };
}

Deed plan(const Json& edit, World& world, Schedule& schedule) {
  if (edit.contains("system")) {
    return plan_switch(schedule, edit.at("system"), edit.at("enabled"));
  }
  if (edit.contains("copy")) {
    return plan_copy(world, living(world, edit.at("copy")));
  }
  if (edit.contains("destroy")) {
    return [&world, entity = living(world, edit.at("destroy"))] {
      world.destroy(entity);
      return entity;
    };
  }
  const bool creates = edit.contains("create");
  const EntityChanges changes(world.storage(),
                              creates ? Entity{} : living(world, edit.at("update")),
                              edit.at(creates ? "create" : "with"));
  return [changes] { return changes.apply(); };
}

}  // namespace

protocol::Answer apply_edit(const Entry& entry, World& world, Schedule& schedule,
                            const std::function<void(const Entry&)>& observer) {
  const std::uint64_t tick = world.time().tick + 1;
  Deed deed;
  try {
    deed = plan(parse_object(entry.text), world, schedule);
  } catch (const Error& error) {
    return {0, protocol::Outcome::rejected, tick, 0, error.what()};
  } catch (const Json::exception&) {
    return {0, protocol::Outcome::rejected, tick, 0, "it is not an edit"};
  }
  if (observer) {
    observer(entry);
  }
  return {0, protocol::Outcome::accepted, tick, deed().id()};
}

}  // namespace orrery::server
