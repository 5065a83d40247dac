// Lets a tool look at a world in the middle of a tick, to learn which system changed what.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include <orrery/ecs/detail/extension.hpp>
#include <orrery/ecs/detail/filter.hpp>
#include <orrery/ecs/detail/storage.hpp>

namespace orrery::detail {

struct Probe final : Extension {
  explicit Probe(World& /*world*/) {}

  // They are called on the tick thread, while no system runs.
  /// For each system of a stage that has just run. With `anything` it had the whole world.
  std::function<void(std::string_view system, std::span<const Access> accesses, bool anything)> ran;
  /// After a system's commands have been played.
  std::function<void(std::string_view system)> played;
};

// World::hash is the sum of the first, and of the second for every component. Of the filter,
// only `has` and `lacks` count.
std::uint64_t hash_of_ids(const Storage& storage);
std::uint64_t hash_of_component(const Storage& storage, ComponentId component,
                                const Filter& rows = {});

}  // namespace orrery::detail
