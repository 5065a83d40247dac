#include "geometry/shape.hpp"

#include <orrery/ecs/text.hpp>

#include "geometry/fingerprint.hpp"

namespace orrery::physics::detail {
namespace {

constexpr float min_length = 1e-4F;
constexpr float max_length = 1e6F;

void require_length(float value, const char* what) {
  if (!(value >= min_length) || value > max_length) {
    throw Error(std::string(what) + " is " + to_text(value) +
                ", and must be from 0.0001 to 1000000");
  }
}

void require_lengths(const Vec3& values, const char* what) {
  for (const float value : {values.x, values.y, values.z}) {
    require_length(value, what);
  }
}

template <class T>
const T* geometry_of(const ColliderPart& given, const AssetFinder& find_asset) {
  if (given.asset.view().empty()) {
    throw Error("a " + to_text(given.shape) + " needs an `asset`");
  }
  try {
    return static_cast<const T*>(find_asset(core::asset_kind<T>, given.asset.view()));
  } catch (const Error& error) {
    throw Error("a " + to_text(given.shape) + " " + error.what());
  }
}

void make_round(Part& part, const ColliderPart& given, const Vec3& stretch) {
  const bool capsule = given.shape == ShapeKind::capsule;
  require_length(given.radius, "the radius");
  part.radius = given.radius * (capsule ? std::max(stretch.x, stretch.z) : largest(stretch));
  require_length(part.radius, "the scaled radius");
  if (capsule) {
    require_length(given.height, "the height");
    require_length(given.height * stretch.y, "the scaled height");
    part.half_height = std::max((given.height * stretch.y / 2) - part.radius, 0.F);
  }
}

Part make_part(const ColliderPart& given, const Vec3& scale, const AssetFinder& find_asset) {
  if (!within(given.centre, max_length)) {
    throw Error("the centre is not finite, or is over 1000 km away");
  }
  Part part{.pose = {times(given.centre, scale), given.rotation}};
  Vec3 stretch = scale;
  if (given.rotation != Quat{}) {
    part.pose.rotation = normalize_or(given.rotation, {0, 0, 0, 0});
    if (part.pose.rotation == Quat{0, 0, 0, 0}) {
      throw Error("a part's rotation is zero, or is not finite");
    }
    const Mat3 axes = diagonal(scale) * matrix_of(part.pose.rotation);
    stretch = {length(axes.x), length(axes.y), length(axes.z)};
  }
  switch (given.shape) {
    case ShapeKind::sphere:
    case ShapeKind::capsule:
      make_round(part, given, stretch);
      return part;
    case ShapeKind::box:
      part.hull = &ConvexHull::cube();
      part.is_box = true;
      break;
    case ShapeKind::hull:
      part.hull = geometry_of<ConvexHull>(given, find_asset);
      break;
    case ShapeKind::mesh:
      part.mesh = geometry_of<TriangleMesh>(given, find_asset);
      break;
    case ShapeKind::height_field:
      part.mesh = geometry_of<HeightField>(given, find_asset);
      break;
    default:
      throw Error("the shape must be a box, a sphere, a capsule or a hull here");
  }
  require_lengths(given.size, "a part of the size");
  part.scale = times(given.size, stretch);
  const Aabb& bounds = part.hull != nullptr ? part.hull->bounds : part.mesh->bounds();
  const Vec3 sides = times(bounds.size(), part.scale);
  require_lengths(part.hull != nullptr ? sides : splat(largest(sides)), "a scaled side");
  return part;
}

MassSpread spread_of(const Part& part) {
  if (part.hull != nullptr) {
    const MassSpread& own = part.hull->spread;
    const Mat3 map = matrix_of(part.pose.rotation) * diagonal(part.scale);
    return {own.volume * part.scale.x * part.scale.y * part.scale.z,
            part.pose.position + (map * own.centre), map * own.covariance * map.transposed()};
  }
  const float r = part.radius;
  const float h = part.half_height;
  const float ball = 4 * r / 3;
  const float tube = 2 * h;
  const float across = ((ball * r * r / 5) + (tube * r * r / 4)) / (ball + tube);
  const float along =
      ((ball * ((r * r / 5) + (h * h) + (3 * h * r / 4))) + (tube * h * h / 3)) / (ball + tube);
  const Mat3 map = matrix_of(part.pose.rotation);
  return {pi * r * r * (ball + tube), part.pose.position,
          map * diagonal({across, along, across}) * map.transposed()};
}

float inner_radius_of(const Part& part) {
  return part.hull != nullptr ? part.hull->inner_radius * smallest(part.scale) : part.radius;
}

// Leaves out the radius of a round part.
float reach_from(const Part& part, const Vec3& point) {
  const Vec3 local = part.pose.to_local(point);
  if (part.hull == nullptr) {
    return length(magnitudes(local) + Vec3{0, part.half_height, 0});
  }
  float furthest = 0;
  for (const Vec3& vertex : part.hull->vertices) {
    furthest = std::max(furthest, distance_squared(times(vertex, part.scale), local));
  }
  return square_root(furthest);
}

}  // namespace

Aabb Part::bounds(const Pose& entity) const {
  const Pose placed = entity * pose;
  if (is_round()) {
    const Vec3 half = magnitudes(placed.rotation * Vec3{0, half_height, 0}) + splat(radius);
    return {placed.position - half, placed.position + half};
  }
  const Mat3 map = matrix_of(placed.rotation) * diagonal(scale);
  if (is_box || mesh != nullptr) {
    return transformed(is_box ? hull->bounds : mesh->bounds(), map, placed.position);
  }
  Aabb box;
  for (const Vec3& vertex : hull->vertices) {
    box = joined(box, map * vertex);
  }
  return shifted(box, placed.position);
}

Part part_of(const Collider& collider, const Vec3& scale, const AssetFinder& find_asset) {
  return make_part({collider.shape, collider.size, collider.radius, collider.height,
                    collider.centre, Quat{}, collider.asset},
                   scale, find_asset);
}

Shape::Shape(const Collider& collider, std::span<const ColliderPart> parts, const Vec3& scale,
             const AssetFinder& find_asset) {
  require_lengths(scale, "a part of the Scale");
  if (collider.shape != ShapeKind::compound) {
    single_ = part_of(collider, scale, find_asset);
  } else if (parts.empty() || parts.size() > ColliderPart::max_parts) {
    throw Error("a compound needs 1 to " + std::to_string(ColliderPart::max_parts) +
                " ColliderPart elements, and has " + std::to_string(parts.size()));
  } else {
    for (ColliderPart given : parts) {
      given.centre += collider.centre;
      if (compound_.emplace_back(make_part(given, scale, find_asset)).mesh != nullptr) {
        throw Error("a compound's part must be a box, a sphere, a capsule or a hull");
      }
    }
  }
  if (is_mesh()) {
    const Aabb box = bounds({});
    outer_radius = length(higher(magnitudes(box.low), magnitudes(box.high)));
    turning_radius = outer_radius;
  } else {
    weigh();
  }
}

void Shape::weigh() {
  MassSpread whole;
  for (const Part& part : parts()) {
    whole.volume += spread_of(part).volume;
  }
  for (const Part& part : parts()) {
    const MassSpread own = spread_of(part);
    centre += own.centre * (own.volume / whole.volume);
    if (inner_radius_of(part) > inner.radius) {
      inner = {own.centre, inner_radius_of(part)};
    }
  }
  for (const Part& part : parts()) {
    const MassSpread own = spread_of(part);
    const Vec3 arm = own.centre - centre;
    whole.covariance =
        whole.covariance + (own.covariance + outer(arm, arm)) * (own.volume / whole.volume);
    const float reach = reach_from(part, centre);
    turning_radius = std::max(turning_radius, reach);
    outer_radius = std::max(outer_radius, reach + part.radius);
  }
  // Each diagonal term is a sum, so that a long thin shape keeps the small one.
  const Mat3& c = whole.covariance;
  inertia = {{c.y.y + c.z.z, -c.x.y, -c.x.z},
             {-c.x.y, c.x.x + c.z.z, -c.y.z},
             {-c.x.z, -c.y.z, c.x.x + c.y.y}};
}

Aabb Shape::bounds(const Pose& pose) const {
  Aabb box;
  for (const Part& part : parts()) {
    box = joined(box, part.bounds(pose));
  }
  return box;
}

std::uint64_t Shape::fingerprint() const {
  Fingerprint print;
  for (const Part& part : parts()) {
    print.add(part.pose, part.scale, part.radius, part.half_height,
              part.hull != nullptr ? part.hull->fingerprint : 0,
              part.mesh != nullptr ? part.mesh->fingerprint() : 0);
  }
  return print.value();
}

}  // namespace orrery::physics::detail
