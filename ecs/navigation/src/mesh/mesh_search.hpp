// A* over a mesh's passages: its edges, by their numbers, and after those its links. It runs from
// the goal backwards, so the same search fills a flow field.
//
// Each node keeps the last corner of its way and the cone that is seen from there. So its cost is
// nearly that of the taut path, and not that of a zigzag through the middles of the edges.
#pragma once

#include "ground/ground.hpp"
#include "mesh/polygon_mesh.hpp"

namespace orrery::navigation::detail {

/// Puts the passages from the start to the goal in `memory.steps`. False if there is no way.
bool search_passages(const PolygonMesh& mesh, const Place& from, const Place& to,
                     SearchMemory& memory);
/// Gives each polygon that leads to the goal its first passage, and the others `none`.
void find_exits(const PolygonMesh& mesh, const Place& goal, SearchMemory& memory,
                std::vector<std::uint32_t>& exits);
/// As `search_passages`, but by those.
bool follow_exits(const PolygonMesh& mesh, std::span<const std::uint32_t> exits, const Place& from,
                  const Place& to, SearchMemory& memory);

}  // namespace orrery::navigation::detail
