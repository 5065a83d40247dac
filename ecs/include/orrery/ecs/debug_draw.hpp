// Lines, boxes, spheres and labels that a system draws for an admin to see in the web viewer.
//
//   void show_speed(const Position& position, const Velocity& velocity, DebugDraw draw) {
//     draw.line(position, position + velocity, {255, 190, 40});
//   }
//
// What a system draws lasts until it is next due to run. None of it is the world's state, and a
// system cannot tell whether anyone watches. While nobody does, a call is one branch.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include <orrery/ecs/detail/debug_drawings.hpp>
#include <orrery/ecs/module.hpp>

namespace orrery {

/// A system parameter that draws shapes in world space for the web viewer. A job may use a plain
/// copy of it until the system returns. A shape with a number that is not finite is left out.
class DebugDraw {
 public:
  /// Draws a straight line between two points.
  void line(const Vec3& from, const Vec3& to, Colour colour = {}) const {
    if (drawing_ != nullptr) [[unlikely]] {
      drawing_->line(from, to, colour);
    }
  }

  /// Draws a box. `size` is the whole length of each side, in metres.
  void box(const Vec3& centre, const Vec3& size, const Quat& rotation = {},
           Colour colour = {}) const {
    if (drawing_ != nullptr) [[unlikely]] {
      drawing_->box(centre, size, rotation, colour);
    }
  }

  /// Draws a sphere whose radius is in metres.
  void sphere(const Vec3& centre, float radius, Colour colour = {}) const {
    if (drawing_ != nullptr) [[unlikely]] {
      drawing_->sphere(centre, radius, colour);
    }
  }

  /// Draws UTF-8 text, which is cut after 100 bytes.
  void label(const Vec3& place, std::string_view text, Colour colour = {}) const {
    if (drawing_ != nullptr) [[unlikely]] {
      drawing_->label(place, text, std::nullopt, colour);
    }
  }

  /// Draws the text and then the number, so that the system need not format the number.
  void label(const Vec3& place, std::string_view text, double number, Colour colour = {}) const {
    if (drawing_ != nullptr) [[unlikely]] {
      drawing_->label(place, text, number, colour);
    }
  }

 private:
  friend detail::Parameter<DebugDraw>;
  explicit DebugDraw(detail::DebugDrawing* drawing) : drawing_(drawing) {}

  detail::DebugDrawing* drawing_;
};

namespace detail {

template <>
struct Parameter<DebugDraw> {
  static constexpr unsigned need = needs::nothing;
  explicit Parameter(SystemSetup& setup)
      : drawings(&setup.host().extension<DebugDrawings>()),
        layer(drawings->open(setup.system_name(), setup.lanes())) {}
  void prepare() const { drawings->begin_run(*layer); }
  [[nodiscard]] auto open(const Task& /*task*/) const {
    return same_for_every_row(DebugDraw(layer->drawing.get()));
  }
  DebugDrawings* drawings;
  std::shared_ptr<DebugDrawings::Layer> layer;
};

}  // namespace detail

}  // namespace orrery
