// Closed forms for the common pairs, and for the rest the method of Gilbert, Johnson and Keerthi:
// the nearest points give the point of a - b that is nearest to the origin, which is found by
// keeping a simplex of that set's extreme points.
#include "collision/distance.hpp"

namespace orrery::physics::detail {
namespace {

using core::Double3;
using core::widened;

/// Cores that are nearer than this have no direction between them that could be trusted.
constexpr double least_distance = 1e-6;

class Simplex {
 public:
  struct Vertex {
    Double3 place;
    Vec3 on_a;
    Vec3 on_b;
    double weight = 1;
  };

  [[nodiscard]] const Double3& nearest() const { return nearest_; }

  /// Keeps the vertices of the feature that is nearest to the origin. False if that is no nearer.
  bool add(const Vertex& vertex) {
    vertices_[count_] = vertex;
    Feature best{.distance_squared = count_ == 0 ? double_infinity : nearest_.dot(nearest_)};
    if (count_ == 0) {
      offer({1, {0}, {1}}, vertex.place, best);
    } else if (count_ == 1) {
      try_segment(0, 1, best);
    } else if (count_ == 2) {
      try_triangle(0, 1, 2, best);
    } else if (encloses_origin()) {
      nearest_ = {};
      return true;
    } else {
      try_triangle(0, 1, 3, best);
      try_triangle(1, 2, 3, best);
      try_triangle(0, 2, 3, best);
    }
    for (std::size_t index = 0; index < best.count; ++index) {
      vertices_[index] = vertices_[best.members[index]];
      vertices_[index].weight = best.weights[index];
    }
    if (best.count != 0) {
      count_ = best.count;
      nearest_ = best.point;
    }
    return best.count != 0;
  }

  [[nodiscard]] Vec3 blend(Vec3 Vertex::* side) const {
    Double3 sum;
    for (const Vertex& vertex : std::span(vertices_).first(count_)) {
      sum = sum + (widened(vertex.*side) * vertex.weight);
    }
    return sum.rounded();
  }

 private:
  struct Feature {
    std::size_t count = 0;
    /// In ascending order.
    std::array<std::size_t, 3> members{};
    std::array<double, 3> weights{};
    Double3 point{};
    double distance_squared = 0;
  };

  static void offer(const Feature& feature, const Double3& point, Feature& best) {
    if (const double squared = point.dot(point); squared < best.distance_squared) {
      best = {feature.count, feature.members, feature.weights, point, squared};
    }
  }

  // In these, the last vertex is the new one, which a nearer feature must have.
  void try_segment(std::size_t old, std::size_t fresh, Feature& best) const {
    const Double3& from = vertices_[fresh].place;
    const Double3 line = vertices_[old].place - from;
    const double along = -from.dot(line);
    if (along <= 0) {
      offer({1, {fresh}, {1}}, from, best);
    } else if (along < line.dot(line)) {
      const double share = along / line.dot(line);
      offer({2, {old, fresh}, {share, 1 - share}}, from + (line * share), best);
    }
  }

  void try_triangle(std::size_t first, std::size_t second, std::size_t fresh, Feature& best) const {
    const Double3& from = vertices_[fresh].place;
    const Double3 u = vertices_[first].place - from;
    const Double3 v = vertices_[second].place - from;
    const Double3 normal = u.cross(v);
    const double area = normal.dot(normal);
    const double along_u = v.cross(from).dot(normal);
    const double along_v = from.cross(u).dot(normal);
    if (along_u > 0 && along_v > 0 && along_u + along_v < area) {
      const double scale = 1 / area;
      offer({3,
             {first, second, fresh},
             {along_u * scale, along_v * scale, 1 - ((along_u + along_v) * scale)}},
            normal * (normal.dot(from) * scale), best);
    } else {
      try_segment(first, fresh, best);
      try_segment(second, fresh, best);
    }
  }

  [[nodiscard]] bool encloses_origin() const {
    const auto volume = [this](std::size_t a, std::size_t b, std::size_t c) {
      return vertices_[a].place.dot(vertices_[b].place.cross(vertices_[c].place));
    };
    const auto [least, most] =
        std::minmax({volume(1, 2, 3), volume(2, 0, 3), volume(0, 1, 3), volume(1, 0, 2)});
    return least > 0 || most < 0;
  }

  std::array<Vertex, 4> vertices_;
  std::size_t count_ = 0;
  Double3 nearest_;
};

Nearest apart_by(const Vec3& on_a, const Vec3& on_b, const Double3& line, float radii) {
  const double distance = line.length();
  if (distance <= least_distance) {
    return {on_a, on_b, {}, -radii};
  }
  return {on_a, on_b, (line * (1 / distance)).rounded(), core::to_float(distance) - radii};
}

Nearest nearest_by_simplex(const Convex& a, const Convex& b) {
  Simplex simplex;
  Vec3 direction = a.points[0] - b.points[0];
  for (int round = 0; round < 48; ++round) {
    const Vec3 on_a = a.support(-direction);
    const Vec3 on_b = b.support(direction);
    const Double3 place = widened(on_a) - widened(on_b);
    const Double3 line = simplex.nearest();
    const double squared = line.dot(line);
    if (round > 0 &&
        (squared <= least_distance * least_distance || line.dot(place) >= squared * (1 - 1e-7))) {
      break;
    }
    if (!simplex.add({place, on_a, on_b})) {
      break;
    }
    direction = simplex.nearest().rounded();
  }
  return apart_by(simplex.blend(&Simplex::Vertex::on_a), simplex.blend(&Simplex::Vertex::on_b),
                  simplex.nearest(), a.radius + b.radius);
}

Nearest nearest_of_rounds(const Convex& a, const Convex& b) {
  Vec3 on_a = a.points[0];
  if (a.count == 2 && b.count == 2) {
    const Double3 u = widened(a.points[1]) - widened(a.points[0]);
    const Double3 v = widened(b.points[1]) - widened(b.points[0]);
    const Double3 normal = u.cross(v);
    if (const double area = normal.dot(normal); area > 0) {
      const double share = (widened(b.points[0]) - widened(on_a)).cross(v).dot(normal) / area;
      on_a = (widened(on_a) + (u * std::clamp(share, 0.0, 1.0))).rounded();
    }
  }
  const Vec3 on_b = nearest_on_core(b, on_a);
  on_a = nearest_on_core(a, on_b);
  return apart_by(on_a, on_b, widened(on_a - on_b), a.radius + b.radius);
}

Nearest nearest_to_box(const Convex& ball, const Convex& box) {
  const Vec3 local = box.rotation.transposed_times(ball.points[0] - box.points[0]);
  const Vec3 line = box.rotation * (local - higher(lower(local, box.scale / 2), box.scale / -2));
  return apart_by(ball.points[0], ball.points[0] - line, widened(line), ball.radius);
}

// Most often the lowest point of a shape is right over the triangle.
std::optional<Nearest> nearest_over_face(const Convex& a, const Convex& triangle) {
  const Vec3 normal = triangle.normal_towards(a.points[0]);
  const Vec3 lowest = a.support(-normal);
  const float height = dot(normal, lowest - triangle.points[0]);
  if (height <= least_distance || !triangle.covers(lowest)) {
    return std::nullopt;
  }
  return Nearest{lowest, lowest - (normal * height), normal, height - a.radius};
}

// How far `a` must move before it can touch the triangle's plane.
float distance_to_plane(const Convex& a, const Vec3& direction, const Convex& triangle,
                        float clearance) {
  const Vec3 normal = triangle.normal_towards(a.points[0]);
  const float gap = dot(normal, a.support(-normal) - triangle.points[0]) - a.radius - clearance;
  const float closing = -dot(normal, direction);
  if (gap <= 1e-3F) {
    return 0;
  }
  return closing > 0 ? (gap - 5e-5F) / closing : infinity;
}

}  // namespace

Vec3 nearest_on_core(const Convex& round, const Vec3& point) {
  if (round.count == 1) {
    return round.points[0];
  }
  const Vec3 line = round.points[1] - round.points[0];
  const float along = dot(point - round.points[0], line);
  if (along >= length_squared(line)) {
    return round.points[1];
  }
  return round.points[0] + (line * (std::max(along, 0.F) / length_squared(line)));
}

Nearest nearest(const Convex& a, const Convex& b) {
  if (a.is_round() && b.is_round()) {
    return nearest_of_rounds(a, b);
  }
  if (a.count == 1 && b.is_box) {
    return nearest_to_box(a, b);
  }
  if (b.is_triangle()) {
    if (const std::optional<Nearest> found = nearest_over_face(a, b)) {
      return *found;
    }
  }
  return nearest_by_simplex(a, b);
}

// The plane between the nearest points separates the shapes, so `a` can always move up to it. It
// stops a little short, because shapes with no radius that touch have no normal.
std::optional<Impact> sweep(const Convex& a, const Vec3& direction, const Convex& b, float reach,
                            float clearance) {
  Impact impact{.distance = b.is_triangle() ? distance_to_plane(a, direction, b, clearance) : 0};
  for (int round = 0; round < 32; ++round) {
    if (impact.distance > std::min(reach, 1e8F)) {
      return std::nullopt;
    }
    const Nearest found = nearest(a.moved(direction * impact.distance), b);
    if (found.cores_overlap()) {
      const Vec3 normal = round == 0 && impact.distance > 0 ? -direction : impact.contact.normal;
      impact.contact = {found.on_a, found.on_b, normal, found.gap};
      break;
    }
    impact.contact = found;
    const float tolerance = 1e-4F + (1e-6F * impact.distance);
    const float gap = found.gap - clearance;
    const float closing = -dot(found.normal, direction);
    if (gap <= tolerance) {
      break;
    }
    if (closing <= 0) {
      return std::nullopt;
    }
    impact.distance += (gap - (tolerance / 2)) / closing;
  }
  return impact.distance <= reach ? std::optional(impact) : std::nullopt;
}

}  // namespace orrery::physics::detail
