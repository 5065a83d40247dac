#include "layout.hpp"

#include <algorithm>

#include <orrery/ecs/query.hpp>
#include <orrery/ecs/transform.hpp>

#include "geometry/gltf.hpp"
#include "support/shipped.hpp"

namespace orrery::bench {
namespace {

struct AssetBytes {
  explicit AssetBytes(std::span<const std::byte> bytes)
      : text(reinterpret_cast<const char*>(bytes.data()), bytes.size()) {}
  std::string text;
};

/// Adds the shape unless the layout has it, so that the peers can share one among many bodies.
std::size_t shape_index(Layout& layout, const physics::Collider& collider, World& world) {
  const auto key = [](const physics::Collider& of) {
    return std::tuple(of.shape, of.size, of.radius, of.height, of.asset.view(), of.friction,
                      of.restitution);
  };
  for (std::size_t index = 0; index < layout.shapes.size(); ++index) {
    if (key(layout.shapes[index].collider) == key(collider)) {
      return index;
    }
  }
  Layout::Shape shape{collider};
  if (const std::string name(collider.asset.view()); !name.empty()) {
    const std::string& bytes = Assets<AssetBytes>(world)[AssetName<AssetBytes>(name)].text;
    layout.assets[name] = bytes;
    const auto model = physics::detail::read_gltf(std::as_bytes(std::span(bytes)));
    const Vec3 scale = collider.size;
    for (const Vec3& vertex : model.vertices) {
      shape.vertices.push_back({vertex.x * scale.x, vertex.y * scale.y, vertex.z * scale.z});
    }
    shape.triangles = model.triangles;
  }
  layout.shapes.push_back(shape);
  return layout.shapes.size() - 1;
}

}  // namespace

Layout Layout::with_motion(Motion motion) const {
  Layout changed = *this;
  changed.settings.sleep = motion == Motion::asleep;
  for (Body& body : changed.bodies) {
    body.motion = body.motion == Motion::awake ? motion : body.motion;
  }
  return changed;
}

Layout Layout::with_poses(std::span<const Pose> poses) const {
  Layout changed = *this;
  for (std::size_t index = 0; index < bodies.size(); ++index) {
    changed.bodies[index].pose = poses[index];
  }
  return changed;
}

Layout Layout::repeated(int copies) const {
  Layout all = *this;
  all.bodies.clear();
  const float spacing = (2 * half_width()) + 2;
  for (int copy = 0; copy < copies; ++copy) {
    const int row = copy / 4;
    for (Body body : bodies) {
      body.pose.position +=
          Vec3{static_cast<float>(copy % 4), 0, static_cast<float>(row)} * spacing;
      all.bodies.push_back(body);
    }
  }
  return all;
}

std::size_t Layout::count(Motion motion) const {
  return static_cast<std::size_t>(std::ranges::count(bodies, motion, &Body::motion));
}

float Layout::half_width() const {
  float widest = 0;
  for (const Shape& shape : shapes) {
    for (const Vec3& vertex : shape.vertices) {
      widest = std::max(widest, vertex.x);
    }
  }
  return widest;
}

Layout shipped_layout(const std::string& scene, const std::string& parameter) {
  // The scenes' models are built in with them.
  const std::vector<BuiltInScene> scenes = simulations::application().scenes;
  const auto simulation = test::load_shipped(
      scene, {.overrides = {parameter, "sleep=false"}, .built_in_scenes = scenes});
  World& world = simulation->world();
  Layout layout{world.get<physics::PhysicsSettings>(world.holder<physics::PhysicsSettings>())};
  for (const Entity entity : Query<const physics::Collider>(world).entities()) {
    Layout::Body body{shape_index(layout, world.get<physics::Collider>(entity), world)};
    body.pose.position = world.get<Position>(entity);
    if (const auto* rotation = world.find<Rotation>(entity)) {
      body.pose.rotation = *rotation;
    }
    if (const auto* rigid_body = world.find<physics::RigidBody>(entity)) {
      body.motion = Layout::Motion::awake;
      body.rigid_body = *rigid_body;
    }
    layout.bodies.push_back(body);
  }
  return layout;
}

}  // namespace orrery::bench
