// How an entity looks. With a Position, it is all that a viewer needs to draw any simulation.
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>

namespace orrery {

enum class Shape : std::uint8_t { cube, circle, triangle };
ORRERY_ENUM(Shape, cube, circle, triangle);

/// sRGB.
struct Colour {
  std::uint8_t r = 255;
  std::uint8_t g = 255;
  std::uint8_t b = 255;
};
ORRERY_STRUCT(Colour, field(r), field(g), field(b));

struct Appearance {
  Shape shape = Shape::cube;
  Colour colour;
  /// Metres across.
  float size = 1;
};
ORRERY_COMPONENT(Appearance, shared, replicated, field(shape), field(colour),
                 field(size, minimum(0)));

}  // namespace orrery
