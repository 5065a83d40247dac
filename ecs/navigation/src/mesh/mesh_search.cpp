#include "mesh/mesh_search.hpp"

namespace orrery::navigation::detail {
namespace {

/// The polygons that an agent is in before and after a passage.
std::pair<std::uint32_t, std::uint32_t> sides_of(const PolygonMesh& mesh, std::uint32_t passage) {
  if (passage < mesh.edges.size()) {
    return {mesh.edges[passage].beyond, mesh.edges[passage].polygon};
  }
  const PolygonMesh::Link& link = mesh.links[passage - mesh.edges.size()];
  return {link.from.node, link.to.node};
}

class PassageSearch {
 public:
  /// With no start it goes everywhere.
  PassageSearch(const PolygonMesh& mesh, const Place& goal, const Place* start,
                SearchMemory& memory)
      : mesh_(&mesh), start_(start), memory_(&memory), end_(passages() + 1) {
    memory.frontier.reset(end_ + std::size_t{1});
    const Vec2 apex = to_xz(goal.point);
    offer({passages(), none, 0, 0}, {apex, apex, apex});
    expand(memory.frontier.take(), goal.node);
  }

  /// Closes the next node, and gives its slot or `none`. The start is one too, and is not expanded.
  std::uint32_t next() {
    const std::uint32_t slot = memory_->frontier.take();
    if (slot != none && !is_start(slot)) {
      expand(slot, sides_of(*mesh_, memory_->frontier[slot].key).first);
    }
    return slot;
  }

  [[nodiscard]] bool is_start(std::uint32_t slot) const {
    return memory_->frontier[slot].key == end_;
  }

 private:
  using Cone = SearchMemory::Cone;

  [[nodiscard]] std::uint32_t passages() const {
    return static_cast<std::uint32_t>(mesh_->edges.size() + mesh_->links.size());
  }

  /// The corner that the way from the apex to a point beyond the cone turns at, or the apex.
  static Vec2 turn_towards(const Cone& cone, Vec2 point) {
    if (cross(cone.right - cone.apex, point - cone.apex) < 0) {
      return cone.right;
    }
    return cross(cone.left - cone.apex, point - cone.apex) > 0 ? cone.left : cone.apex;
  }

  static float length_to(const Cone& cone, Vec2 point) {
    const Vec2 turn = turn_towards(cone, point);
    return distance(cone.apex, turn) + distance(turn, point);
  }

  void expand(std::uint32_t slot, std::uint32_t polygon) {
    const Frontier::Node node = memory_->frontier[slot];
    const Cone cone = memory_->cones[slot];
    if (start_ != nullptr && polygon == start_->node) {
      offer({end_, slot, node.cost + length_to(cone, to_xz(start_->point)), 0}, cone);
    }
    const std::uint32_t behind =
        node.key < mesh_->edges.size() ? mesh_->edges[node.key].polygon : none;
    for (std::uint32_t key = mesh_->polygons[polygon].first_edge;
         const PolygonMesh::Edge& edge : mesh_->edges_of(polygon)) {
      if (edge.beyond != none && edge.beyond != behind && !memory_->frontier.is_closed(key)) {
        cross_edge({key, slot, 0, node.cost}, cone, edge);
      }
      ++key;
    }
    for (const PolygonMesh::Link& link : mesh_->links_into(polygon)) {
      const Vec2 apex = to_xz(link.from.point);
      const float cost = node.cost + length_to(cone, to_xz(link.to.point)) +
                         distance(link.from.point, link.to.point);
      const auto key = static_cast<std::uint32_t>(&link - mesh_->links.data()) +
                       static_cast<std::uint32_t>(mesh_->edges.size());
      offer(
          {key, slot, cost + (start_ != nullptr ? distance(apex, to_xz(start_->point)) : 0), cost},
          {apex, apex, apex});
    }
  }

  void cross_edge(Frontier::Node node, const Cone& before, const PolygonMesh::Edge& edge) {
    const Vec2 by_right = turn_towards(before, edge.from);
    const Vec2 by_left = turn_towards(before, edge.to);
    Cone cone{before.apex, edge.from, edge.to};
    if (by_right == by_left) {
      // All of the edge is in sight, or all of it is behind one corner.
      cone.apex = by_right;
      node.cost += distance(before.apex, by_right);
    } else {
      cone.right = by_right != before.apex ? before.right : edge.from;
      cone.left = by_left != before.apex ? before.left : edge.to;
    }
    node.estimate = node.cost + estimate_through(cone, edge);
    offer(node, cone);
  }

  /// The shortest way from the apex over the edge to the start, if nothing else were in the way.
  [[nodiscard]] float estimate_through(const Cone& cone, const PolygonMesh::Edge& edge) const {
    if (start_ == nullptr) {
      return length_to(cone, (edge.from + edge.to) / 2);
    }
    Vec2 target = to_xz(start_->point);
    const Vec2 along = edge.to - edge.from;
    if (const float depth = edge.depth_of(target); depth > 0) {
      target -= perpendicular(along) * (2 * depth / length_squared(along));
    }
    const Vec2 turn = turn_towards(cone, target);
    if (turn == cone.apex) {
      return distance(turn, target);
    }
    return distance(cone.apex, turn) + length_to({turn, edge.from, edge.to}, target);
  }

  void offer(const Frontier::Node& node, const Cone& cone) {
    if (const std::uint32_t slot = memory_->frontier.offer(node); slot != none) {
      if (slot >= memory_->cones.size()) {
        memory_->cones.resize((2 * slot) + 1);
      }
      memory_->cones[slot] = cone;
    }
  }

  const PolygonMesh* mesh_;
  const Place* start_;
  SearchMemory* memory_;
  /// The start's key. The goal's is the one before.
  std::uint32_t end_;
};

}  // namespace

bool search_passages(const PolygonMesh& mesh, const Place& from, const Place& to,
                     SearchMemory& memory) {
  PassageSearch search(mesh, to, &from, memory);
  std::uint32_t slot = search.next();
  while (slot != none && !search.is_start(slot)) {
    slot = search.next();
  }
  memory.steps.clear();
  if (slot == none) {
    return false;
  }
  const Frontier& frontier = memory.frontier;
  for (slot = frontier[slot].parent; frontier[slot].parent != none; slot = frontier[slot].parent) {
    memory.steps.push_back(frontier[slot].key);
  }
  return true;
}

void find_exits(const PolygonMesh& mesh, const Place& goal, SearchMemory& memory,
                std::vector<std::uint32_t>& exits) {
  exits.assign(mesh.polygons.size(), none);
  PassageSearch search(mesh, goal, nullptr, memory);
  for (std::uint32_t slot = search.next(); slot != none; slot = search.next()) {
    const std::uint32_t passage = memory.frontier[slot].key;
    if (std::uint32_t& exit = exits[sides_of(mesh, passage).first]; exit == none) {
      exit = passage;
    }
  }
}

bool follow_exits(const PolygonMesh& mesh, std::span<const std::uint32_t> exits, const Place& from,
                  const Place& to, SearchMemory& memory) {
  memory.steps.clear();
  for (std::uint32_t polygon = from.node; polygon != to.node;) {
    const std::uint32_t passage = polygon < exits.size() ? exits[polygon] : none;
    if (passage >= mesh.edges.size() + mesh.links.size() ||
        sides_of(mesh, passage).first != polygon || memory.steps.size() > exits.size()) {
      return false;
    }
    memory.steps.push_back(passage);
    polygon = sides_of(mesh, passage).second;
  }
  return true;
}

}  // namespace orrery::navigation::detail
