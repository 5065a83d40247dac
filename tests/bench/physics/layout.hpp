// Shapes and bodies as plain data, read from a shipped scene. Every engine is built from one.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <orrery/physics/collider.hpp>
#include <orrery/physics/rigid_body.hpp>
#include <orrery/physics/settings.hpp>

namespace orrery::bench {

struct Pose {
  Vec3 position{};
  Quat rotation{};
};

struct Layout {
  struct Shape {
    physics::Collider collider{};
    /// Of a hull or a mesh, already scaled.
    std::vector<Vec3> vertices{};
    std::vector<std::array<std::uint32_t, 3>> triangles{};

    /// Half of the straight part of a capsule.
    [[nodiscard]] float half_height() const { return (collider.height / 2) - collider.radius; }
  };

  enum class Motion : std::uint8_t { fixed, awake, asleep, walking };

  struct Body {
    std::size_t shape = 0;
    Motion motion = Motion::fixed;
    Pose pose{};
    physics::RigidBody rigid_body{};
  };

  /// The same, with its awake bodies moving in another way.
  [[nodiscard]] Layout with_motion(Motion motion) const;
  /// The same, with a new pose for each body.
  [[nodiscard]] Layout with_poses(std::span<const Pose> poses) const;
  /// Copies of it, ground and all, side by side.
  [[nodiscard]] Layout repeated(int copies) const;
  [[nodiscard]] std::size_t count(Motion motion) const;
  /// Half the width of its widest mesh.
  [[nodiscard]] float half_width() const;

  physics::PhysicsSettings settings{};
  /// The bytes of each, by name.
  std::map<std::string, std::string> assets{};
  std::vector<Shape> shapes{};
  std::vector<Body> bodies{};
};

/// The scene as it starts, with sleeping off. `parameter` is NAME=VALUE.
Layout shipped_layout(const std::string& scene, const std::string& parameter);

}  // namespace orrery::bench
