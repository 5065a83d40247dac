// Lets a tool look at a world in the middle of a tick, to learn which system changed what.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include <orrery/ecs/detail/extension.hpp>
#include <orrery/ecs/detail/filter.hpp>
#include <orrery/ecs/detail/resources.hpp>
#include <orrery/ecs/detail/storage.hpp>

namespace orrery::detail {

struct Probe final : Extension {
  explicit Probe(World& /*world*/) {}

  // They are called on the tick thread, while no system runs.
  /// For each system of a stage that has just run. With `anything` it had the whole world.
  std::function<void(std::string_view system, std::span<const Access> accesses, bool anything)> ran;
  /// After a system's commands have been played.
  std::function<void(std::string_view system)> played;
  /// After any other change, as by "the delayed commands" or "the handler of Build".
  std::function<void(std::string_view cause)> changed;
};

// World::hash is the sum of these, over every component and every resource. Of the filter, only
// `has` and `lacks` count.
std::uint64_t hash_of_ids(const Storage& storage);
std::uint64_t hash_of_component(const Storage& storage, ComponentId component,
                                const Filter& rows = {});
/// It is 0 for a cache.
std::uint64_t hash_of_resource(const Resources::Slot& slot);
std::uint64_t hash_of_delayed_commands(const World& world);

}  // namespace orrery::detail
