// Choosing an entity on the map, and listing what the client knows about it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "map.hpp"

namespace orrery::viewer {

/// The entity that is shown nearest to the cell, or 0 on an empty map.
std::uint64_t nearest(std::span<const Mark> marks, GridSize grid, GridCell cell);

/// Goes round, in the order of ids, those that are shown and those that have no place to be shown.
std::uint64_t neighbour(const client::Replica& replica, std::span<const Mark> marks,
                        std::uint64_t id, bool forwards);

/// A title, then each component's name, with its fields indented below it.
std::vector<std::string> describe(const client::Replica& replica, std::uint64_t id);

}  // namespace orrery::viewer
