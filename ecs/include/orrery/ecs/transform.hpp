// The transform hierarchy. Position, Rotation and Scale are local to an entity's Parent, and each
// may be left out. The world keeps Child and LocalToWorld from them.
#pragma once

#include <array>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/math.hpp>
#include <orrery/ecs/position.hpp>

namespace orrery {

struct Rotation : Quat {
  using Quat::operator=;
};
ORRERY_COMPONENT(Rotation, replicated, field(x, step(0.0001), minimum(-1), maximum(1)),
                 field(y, step(0.0001), minimum(-1), maximum(1)),
                 field(z, step(0.0001), minimum(-1), maximum(1)),
                 field(w, step(0.0001), minimum(-1), maximum(1)));

struct Scale {
  float x = 1;
  float y = 1;
  float z = 1;
};
ORRERY_COMPONENT(Scale, replicated, field(x), field(y), field(z));

/// It must name a living entity, and may not close a cycle. Adding it gives both entities a
/// LocalToWorld. When the parent is destroyed, its children lose this and become roots.
struct Parent {
  Entity entity;
};
ORRERY_COMPONENT(Parent, replicated, field(entity));

/// The entities whose Parent is this one, in no particular order. One with none has no buffer.
struct Child {
  Entity entity;
};
ORRERY_COMPONENT(Child, buffer(2), field(entity));

/// Scale, then rotation, then position, then the parent's matrix. It is brought up to date before
/// each of the three groups and after each tick, for the entities that have it.
struct LocalToWorld {
  /// Column-major.
  std::array<float, 16> matrix{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

  [[nodiscard]] constexpr Vec3 column(std::size_t index) const {
    return {matrix[4 * index], matrix[(4 * index) + 1], matrix[(4 * index) + 2]};
  }
  [[nodiscard]] constexpr Vec3 position() const { return column(3); }
  [[nodiscard]] constexpr Vec3 direction(const Vec3& local) const {
    return column(0) * local.x + column(1) * local.y + column(2) * local.z;
  }
  [[nodiscard]] constexpr Vec3 point(const Vec3& local) const {
    return direction(local) + position();
  }
};
ORRERY_COMPONENT(LocalToWorld, field(matrix));

}  // namespace orrery
