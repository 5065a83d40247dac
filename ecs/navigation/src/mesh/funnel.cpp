#include "mesh/funnel.hpp"

#include "mesh/mesh_walk.hpp"

namespace orrery::navigation::detail {
namespace {

constexpr float corner_margin = 0.08F;

/// An edge as a walker sees it, or the end of the walk.
struct Gate {
  Vec2 right;
  Vec2 left;
  /// The one that it leads into.
  std::uint32_t polygon;
};

class Funnel {
 public:
  Funnel(const PolygonMesh& mesh, float tolerance, Path& path)
      : mesh_(&mesh), tolerance_(tolerance), path_(&path) {}

  /// Appends a walk through these edges, with both its ends.
  void walk(const Place& from, std::span<const std::uint32_t> edges, const Place& to) {
    kept_ = from;
    held_.reset();
    path_->push_back({from.point});
    const Gate end{to_xz(to.point), to_xz(to.point), to.node};
    const auto gate_at = [&](std::size_t index) {
      return index < edges.size() ? gate_of(mesh_->edges[edges[index]]) : end;
    };
    Vec2 apex = to_xz(from.point);
    for (std::size_t first = 0; first < edges.size();) {
      const auto [index, on_left] = next_turn(apex, first, edges.size(), gate_at);
      if (index == edges.size()) {
        break;
      }
      const Gate gate = gate_at(index);
      apex = on_left ? gate.left : gate.right;
      add_corner(mesh_->place_in(gate.polygon, apex));
      first = index + 1;
    }
    add_corner(to);
    path_->push_back({to.point});
  }

 private:
  static Gate gate_of(const PolygonMesh::Edge& edge) {
    const Vec2 along = edge.to - edge.from;
    const Vec2 inset = along * std::min(corner_margin / length(along), 0.4F);
    return {edge.to - inset, edge.from + inset, edge.polygon};
  }

  /// The gate at which the way from the apex first turns, and on which side. It is `last` if the
  /// end is in sight.
  template <class GateAt>
  static std::pair<std::size_t, bool> next_turn(Vec2 apex, std::size_t first, std::size_t last,
                                                const GateAt& gate_at) {
    Vec2 right;
    Vec2 left;
    std::size_t right_index = first;
    std::size_t left_index = first;
    bool open = true;
    for (std::size_t index = first; index <= last; ++index) {
      const Gate gate = gate_at(index);
      const Vec2 to_right = gate.right - apex;
      const Vec2 to_left = gate.left - apex;
      if (!open && cross(right, to_right) >= 0 && cross(left, to_right) > 0) {
        return {left_index, true};
      }
      if (open || cross(right, to_right) >= 0) {
        right = to_right;
        right_index = index;
      }
      if (!open && cross(left, to_left) <= 0 && cross(right, to_left) < 0) {
        return {right_index, false};
      }
      if (open || cross(left, to_left) <= 0) {
        left = to_left;
        left_index = index;
      }
      // A gate that the apex lies on narrows nothing.
      open = open && cross(to_right, to_left) <= 0 && dot(to_right, to_left) <= 0;
    }
    return {last, false};
  }

  /// The corner before it is kept only if this one cannot be seen without it.
  void add_corner(const Place& corner) {
    if (held_ && !is_walk_clear(*mesh_, kept_, corner.point, tolerance_)) {
      kept_ = *held_;
      path_->push_back({kept_.point});
    }
    held_ = corner;
  }

  const PolygonMesh* mesh_;
  float tolerance_;
  Path* path_;
  Place kept_;
  std::optional<Place> held_;
};

}  // namespace

void pull_taut(const PolygonMesh& mesh, const Place& from, const Place& to, float tolerance,
               SearchMemory& memory) {
  Funnel funnel(mesh, tolerance, memory.path);
  Place start = from;
  auto first = memory.steps.begin();
  for (auto step = first; step != memory.steps.end(); ++step) {
    if (*step >= mesh.edges.size()) {
      const PolygonMesh::Link& link = mesh.links[*step - mesh.edges.size()];
      funnel.walk(start, {first, step}, link.from);
      memory.path.back().link = link.entity;
      start = link.to;
      first = step + 1;
    }
  }
  funnel.walk(start, {first, memory.steps.end()}, to);
}

}  // namespace orrery::navigation::detail
