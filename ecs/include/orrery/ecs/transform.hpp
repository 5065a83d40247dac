// The transform hierarchy. Position, Rotation and Scale are local to an entity's Parent, and each
// may be left out. The world keeps Child and LocalToWorld from them.
#pragma once

#include <array>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/math.hpp>
#include <orrery/ecs/position.hpp>

namespace orrery {

/// A replicated component: how an entity is turned, in the frame of its Parent if it has one.
/// Clients get its numbers in steps of 0.0001.
struct Rotation : Quat {
  using Quat::operator=;
};
ORRERY_COMPONENT(Rotation, replicated, field(x, step(0.0001), minimum(-1), maximum(1)),
                 field(y, step(0.0001), minimum(-1), maximum(1)),
                 field(z, step(0.0001), minimum(-1), maximum(1)),
                 field(w, step(0.0001), minimum(-1), maximum(1)));

/// A replicated component that stretches an entity and its descendants along its own axes.
struct Scale {
  float x = 1;  ///< The factor along the entity's X.
  float y = 1;  ///< The factor along the entity's Y.
  float z = 1;  ///< The factor along the entity's Z.
};
ORRERY_COMPONENT(Scale, replicated, field(x), field(y), field(z));

/// A replicated component that puts an entity in the frame of another. Adding it gives both
/// entities a LocalToWorld. When the parent is destroyed, its children lose this component and
/// become roots.
struct Parent {
  Entity entity;  ///< The parent, which must be alive and must not close a cycle.
};
ORRERY_COMPONENT(Parent, replicated, field(entity));

/// A buffer that the world keeps of the entities whose Parent is this one, in no particular order.
/// An entity with no children has no such buffer.
struct Child {
  Entity entity;  ///< One of the children.
};
ORRERY_COMPONENT(Child, buffer(2), field(entity));

/// A component that holds the matrix from an entity's own frame to the world's. It applies the
/// scale, then the rotation, then the position, and then the parent's matrix. The world updates it
/// before each of the three groups and after each tick, on the entities that have it.
struct LocalToWorld {
  /// The 4 by 4 matrix, in column-major order.
  std::array<float, 16> matrix{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

  /// Returns a column: 0, 1 and 2 are the entity's scaled axes, and 3 is its position.
  [[nodiscard]] constexpr Vec3 column(std::size_t index) const {
    return {matrix[4 * index], matrix[(4 * index) + 1], matrix[(4 * index) + 2]};
  }
  /// Returns where the entity is in the world's frame.
  [[nodiscard]] constexpr Vec3 position() const { return column(3); }
  /// Takes a vector from the entity's frame to the world's. It is scaled and turned, but not moved.
  [[nodiscard]] constexpr Vec3 direction(const Vec3& local) const {
    return column(0) * local.x + column(1) * local.y + column(2) * local.z;
  }
  /// Takes a point from the entity's frame to the world's.
  [[nodiscard]] constexpr Vec3 point(const Vec3& local) const {
    return direction(local) + position();
  }
};
ORRERY_COMPONENT(LocalToWorld, field(matrix));

}  // namespace orrery
