#include "mesh/tile_baker.hpp"

#include <recastnavigation/Recast.h>

namespace orrery::navigation::detail {
namespace {

constexpr int max_corners = 6;

using Triple = std::array<float, 3>;

Triple triple_of(const Vec3& v) { return {v.x, v.y, v.z}; }

void require_done(bool done, const char* step) {
  if (!done) {
    throw Error(std::string("Recast could not ") + step);
  }
}

class TileBaker {
 public:
  TileBaker(const BakeSettings& settings, const TileSources& sources)
      : settings_(settings),
        sources_(&sources),
        origin_{static_cast<float>(sources.x * tile_voxels) * settings.cell, 0,
                static_cast<float>(sources.z * tile_voxels) * settings.cell},
        side_(tile_voxels + (2 * settings.border())) {}

  MeshTile bake(const physics::CollisionWorld& colliders) {
    gather(colliders);
    if (surfaces_.empty()) {
      return {};
    }
    rcCompactHeightfield open;
    voxelise(open);
    mark_obstacles(open);
    require_done(rcErodeWalkableArea(&context_, settings_.radius, open), "erode");
    // Tops of posts and the like are left out.
    constexpr int least_region = 16;
    require_done(rcBuildDistanceField(&context_, open) &&
                     rcBuildRegions(&context_, open, settings_.border(), least_region, 400),
                 "find regions");
    rcContourSet contours;
    rcPolyMesh polygons;
    require_done(rcBuildContours(&context_, open, 1, 0, contours, 0), "trace contours");
    if (contours.nconts == 0) {
      return {};
    }
    require_done(rcBuildPolyMesh(&context_, contours, max_corners, polygons), "make polygons");
    const std::unique_ptr<rcPolyMeshDetail, void (*)(rcPolyMeshDetail*)> detail(
        rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    require_done(detail && rcBuildPolyMeshDetail(&context_, polygons, open, 6 * settings_.cell,
                                                 1.5F * settings_.rise, *detail),
                 "measure heights");
    return tile_of(polygons, *detail);
  }

 private:
  struct Surface {
    std::vector<Vec3> corners;
    bool convex;
  };

  void gather(const physics::CollisionWorld& colliders) {
    const float margin = static_cast<float>(settings_.border()) * settings_.cell;
    const float far = settings_.tile_side() + margin;
    Aabb near{origin_ - Vec3{margin, 0, margin}, origin_ + Vec3{far, 0, far}};
    near.low.y = sources_->limits.low.y;
    near.high.y = sources_->limits.high.y + (static_cast<float>(settings_.height) * settings_.rise);
    for (const physics::detail::LevelPiece* piece : sources_->pieces) {
      const auto keep = [&](std::span<const Vec3> corners, bool convex) {
        for (const Vec3& corner : corners) {
          bottom_ = std::min(bottom_, corner.y);
          top_ = std::max(top_, corner.y);
        }
        if (!corners.empty()) {
          surfaces_.push_back({{corners.begin(), corners.end()}, convex});
        }
      };
      physics::detail::each_surface(colliders, piece->entity, near, origin_, keep);
    }
    if (surfaces_.empty()) {
      return;
    }
    // A floor at a whole number of voxels is then just under a voxel's top, and keeps its height.
    const float whole = std::floor(std::max(bottom_, near.low.y) / settings_.rise) - 1;
    low_ = {-margin, (whole + 0.01F) * settings_.rise, -margin};
    high_ = {far, low_.y + (RC_SPAN_MAX_HEIGHT * settings_.rise), far};
    if (std::min(top_, near.high.y) > high_.y) {
      throw Error("the colliders there span over " + std::to_string(floor_of(high_.y - low_.y)) +
                  " m of height: limit that with NavMesh.size");
    }
  }

  void create(rcHeightfield& field) {
    require_done(rcCreateHeightfield(&context_, field, side_, side_, triple_of(low_).data(),
                                     triple_of(high_).data(), settings_.cell, settings_.rise),
                 "get memory");
  }

  void rasterise(const Surface& surface, rcHeightfield& field) {
    for (std::size_t first = 0; first < surface.corners.size(); first += 3) {
      const std::span corners = std::span(surface.corners).subspan(first, 3);
      const Vec3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
      const bool walkable = std::abs(normal.y) > settings_.flatness * length(normal);
      require_done(rcRasterizeTriangle(&context_, triple_of(corners[0]).data(),
                                       triple_of(corners[1]).data(), triple_of(corners[2]).data(),
                                       walkable ? RC_WALKABLE_AREA : RC_NULL_AREA, field, 1),
                   "get memory");
    }
  }

  /// Recast sees only surfaces, and would find a floor inside a tall solid.
  void fill(const Surface& surface, rcHeightfield& field) {
    rcHeightfield shell;
    create(shell);
    rasterise(surface, shell);
    const bool cut_off = std::ranges::min(surface.corners, {}, &Vec3::y).y < low_.y;
    for (int index = 0; index < side_ * side_; ++index) {
      const rcSpan* const bottom = shell.spans[index];
      const rcSpan* top = bottom;
      while (top != nullptr && top->next != nullptr) {
        top = top->next;
      }
      if (top != nullptr) {
        require_done(
            rcAddSpan(&context_, field, index % side_, index / side_,
                      cut_off && top == bottom ? 0 : bottom->smin, top->smax, top->area, 1),
            "get memory");
      }
    }
  }

  void voxelise(rcCompactHeightfield& open) {
    rcHeightfield field;
    create(field);
    for (const Surface& surface : surfaces_) {
      if (surface.convex) {
        fill(surface, field);
      } else {
        rasterise(surface, field);
      }
    }
    rcFilterLowHangingWalkableObstacles(&context_, settings_.climb, field);
    rcFilterLedgeSpans(&context_, settings_.height, settings_.climb, field);
    rcFilterWalkableLowHeightSpans(&context_, settings_.height, field);
    require_done(
        rcBuildCompactHeightfield(&context_, settings_.height, settings_.climb, field, open),
        "get memory");
  }

  /// Calls `blocked(height)` for each floor of a column.
  template <class Blocked>
  void mark_column(rcCompactHeightfield& open, int x, int z, const Blocked& blocked) const {
    const rcCompactCell cell = open.cells[(z * side_) + x];
    for (unsigned span = cell.index; span < unsigned{cell.index} + cell.count; ++span) {
      if (blocked(low_.y + (static_cast<float>(open.spans[span].y) * settings_.rise))) {
        open.areas[span] = RC_NULL_AREA;
      }
    }
  }

  void mark_obstacles(rcCompactHeightfield& open) const {
    const Vec2 corner = to_xz(origin_ + low_);
    const float headroom = static_cast<float>(settings_.height) * settings_.rise;
    for (const Footprint* obstacle : sources_->obstacles) {
      const auto blocked = [&](float height) {
        return height < obstacle->top && height + headroom > obstacle->bottom;
      };
      obstacle->each_run(corner, settings_.cell, side_, side_, Footprint::graze,
                         [&](int z, int first, int last) {
                           for (int x = first; x <= last; ++x) {
                             mark_column(open, x, z, blocked);
                           }
                         });
    }
    for (int z = 0; z < side_; ++z) {
      for (int x = 0; x < side_; ++x) {
        const Vec2 centre =
            corner +
            (Vec2{static_cast<float>(x) + 0.5F, static_cast<float>(z) + 0.5F} * settings_.cell);
        mark_column(open, x, z, [&](float height) {
          return !contains(sources_->limits, from_xz(centre, height));
        });
      }
    }
  }

  [[nodiscard]] MeshTile tile_of(const rcPolyMesh& mesh, const rcPolyMeshDetail& detail) const {
    MeshTile tile;
    for (std::ptrdiff_t polygon = 0; polygon < mesh.npolys; ++polygon) {
      const unsigned short* vertices = mesh.polys + (polygon * 2 * max_corners);
      const unsigned short* neighbours = vertices + max_corners;
      const auto count = std::find(vertices, neighbours, RC_MESH_NULL_IDX) - vertices;
      // Recast's run the other way round.
      for (auto corner = count - 1; corner >= 0; --corner) {
        const unsigned short* vertex = mesh.verts + (std::ptrdiff_t{3} * vertices[corner]);
        const unsigned short beyond = neighbours[(corner + count - 1) % count];
        tile.corners.push_back({static_cast<std::uint8_t>(vertex[0]),
                                static_cast<std::uint8_t>(vertex[2]),
                                beyond < mesh.npolys ? beyond : TileCorner::outside});
      }
      const unsigned* part = detail.meshes + (4 * polygon);
      require_done(part[3] != 0, "measure heights");
      for (std::size_t triangle = part[2]; triangle < part[2] + part[3]; ++triangle) {
        for (const unsigned char index : std::span(detail.tris + (4 * triangle), 3)) {
          const float* vertex = detail.verts + (std::size_t{3} * (part[0] + index));
          // Recast raises these by a voxel.
          const float level = std::round((vertex[1] / settings_.rise) - 1.01F);
          tile.surface.push_back({vertex[0], level * settings_.rise, vertex[2]});
        }
      }
      tile.polygons.push_back(
          {static_cast<std::uint16_t>(count), static_cast<std::uint16_t>(part[3])});
    }
    return tile;
  }

  BakeSettings settings_;
  const TileSources* sources_;
  Vec3 origin_;
  int side_;
  rcContext context_{false};
  std::vector<Surface> surfaces_;
  float bottom_ = infinity;
  float top_ = -infinity;
  // The voxels' box, from the origin.
  Vec3 low_;
  Vec3 high_;
};

}  // namespace

BakeSettings::BakeSettings(const NavMesh& mesh)
    : cell(mesh.cell > 0 ? mesh.cell : mesh.radius / 2),
      rise(0.05F * static_cast<float>(std::max(ceiling_of(mesh.height / 10), floor_of(cell * 5)))),
      radius(std::max(ceiling_of((mesh.radius / cell) - 0.001F), 1)),
      height(std::max(ceiling_of((mesh.height / rise) - 0.001F), 3)),
      climb(std::max(floor_of((mesh.step_height / rise) + 0.001F), 1)),
      flatness(sin_cos(mesh.max_slope).cos - 1e-4F) {}

MeshTile bake_tile(const BakeSettings& settings, const TileSources& sources,
                   const physics::CollisionWorld& colliders) {
  return TileBaker(settings, sources).bake(colliders);
}

}  // namespace orrery::navigation::detail
