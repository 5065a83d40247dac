// How an entity looks. A viewer can draw any entity that has a Position and an Appearance.
#pragma once

#include <cstdint>

#include <orrery/ecs/component.hpp>

namespace orrery {

/// The outline that a viewer draws for an entity.
enum class Shape : std::uint8_t {
  cube,     ///< A cube, which is the default.
  circle,   ///< A round shape.
  triangle  ///< A three-cornered shape.
};
ORRERY_ENUM(Shape, cube, circle, triangle);

/// A colour in sRGB, which is white by default.
struct Colour {
  std::uint8_t r = 255;  ///< Red, from 0 to 255.
  std::uint8_t g = 255;  ///< Green, from 0 to 255.
  std::uint8_t b = 255;  ///< Blue, from 0 to 255.
};
ORRERY_STRUCT(Colour, field(r), field(g), field(b));

/// A shared, replicated component that tells viewers how to draw an entity.
struct Appearance {
  Shape shape = Shape::cube;  ///< The outline to draw.
  Colour colour;              ///< The colour to fill it with.
  float size = 1;             ///< The shape's width, in metres.
};
ORRERY_COMPONENT(Appearance, shared, replicated, field(shape), field(colour),
                 field(size, minimum(0)));

}  // namespace orrery
