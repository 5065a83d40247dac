// A mesh as a ground. It was baked for its agents' radius, so on it they are points.
#pragma once

#include "ground/ground.hpp"
#include "mesh/polygon_mesh.hpp"

namespace orrery::navigation::detail {

class MeshGround final : public Ground {
 public:
  MeshGround(const NavMesh& settings, float cell, std::vector<PlacedTile> tiles,
             std::span<const PlacedLink> links);

  [[nodiscard]] std::optional<Place> nearest(const Vec3& point, float radius,
                                             std::uint32_t region) const override;
  [[nodiscard]] bool is_at(const Place& place, const Vec3& point) const override;
  [[nodiscard]] bool has(const Place& place) const override {
    return place.node < mesh.polygons.size() && in_range(place.point) &&
           mesh.polygons[place.node].bounds.distance_squared(to_xz(place.point)) < 0.01F;
  }
  [[nodiscard]] std::uint32_t region_of(const Place& place) const override {
    return mesh.polygons[place.node].region;
  }
  [[nodiscard]] bool leads(std::uint32_t from_region, std::uint32_t to_region) const override {
    return mesh.leads(from_region, to_region);
  }
  [[nodiscard]] Place slide(const Place& from, Vec2 step, float radius) const override;
  [[nodiscard]] bool is_clear(const Place& from, const Vec3& to, float radius) const override;
  void find_walls(const Place& place, float radius, float reach, Walls& walls) const override;
  std::size_t search(const Place& from, const Place& to, float radius,
                     SearchMemory& memory) const override;
  [[nodiscard]] std::size_t field_size(const Place& /*goal*/, float /*reach*/) const override {
    return mesh.edges.size() / 2;
  }
  std::size_t start_field(FlowField& field, float reach, SearchMemory& memory) const override;
  std::size_t trace(const FlowField& field, const Place& from, const Place& to,
                    SearchMemory& memory) const override;

  PolygonMesh mesh;

 private:
  NavMesh settings_;
  float cell_;
};

}  // namespace orrery::navigation::detail
