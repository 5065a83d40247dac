// Smooth pseudo-random terrain, with the same bits on every processor.
#pragma once

namespace orrery {

/// Returns gradient noise in [-1, 1]. It is 0 at whole coordinates, and its features are about 1
/// across.
float noise(float x, float y);

}  // namespace orrery
