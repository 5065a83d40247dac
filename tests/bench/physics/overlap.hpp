// How deep bodies are in each other, from their poses alone. It uses no engine's collision code, so
// it judges all alike, and against the exact shapes, whose corners Jolt and Bullet round off.
#pragma once

#include "layout.hpp"

namespace orrery::bench {

/// In metres: the longest of the shortest moves that would each part one pair. A mesh counts as
/// separate triangles. Two that are both fixed, or both characters, are no pair.
float deepest_overlap(const Layout& layout);

}  // namespace orrery::bench
