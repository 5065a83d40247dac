#include "mesh/mesh_builder.hpp"

#include <orrery/ecs/text.hpp>

#include "ground/digest.hpp"

namespace orrery::navigation::detail {
namespace {

/// Raise it when the same sources give another tile, so that old bakes are not taken for new.
constexpr std::uint32_t baker_version = 1;

using SourcesByTile = std::map<std::pair<int, int>, TileSources>;

Aabb limits_of(const MeshSources& sources) {
  const Vec3 most = Vec3{1, 1, 1} * max_coordinate;
  const Aabb world{-most, most};
  const Vec3 half = sources.settings.size / 2;
  return half == Vec3{} ? world
                        : intersection(world, {sources.centre - half, sources.centre + half});
}

/// The tiles whose bakes see some of an area.
CellRect tiles_under(const BakeSettings& settings, const Rect& area) {
  const Rect seen = area.grown(static_cast<float>(settings.border()) * settings.cell);
  const auto tile_at = [&](float value) {
    return floor_of(std::clamp(value, -2 * max_coordinate, 2 * max_coordinate) /
                    settings.tile_side());
  };
  const int left = tile_at(seen.low.x);
  const int top = tile_at(seen.low.y);
  return {left, top, tile_at(seen.high.x) - left + 1, tile_at(seen.high.y) - top + 1};
}

/// Nothing if there are too many tiles.
std::optional<SourcesByTile> sort_into_tiles(const BakeSettings& settings,
                                             const MeshSources& sources) {
  const Aabb limits = limits_of(sources);
  SourcesByTile tiles;
  for (const physics::detail::LevelPiece& piece : sources.pieces) {
    const Aabb box = intersection(piece.box, expand(limits, sources.settings.height));
    if ((piece.layers & sources.settings.mask) == 0 || box.empty()) {
      continue;
    }
    const CellRect under = tiles_under(settings, {to_xz(box.low), to_xz(box.high)});
    if (under.size() > MeshBuilder::max_tiles) {
      return std::nullopt;
    }
    for (int z = under.top; z < under.bottom(); ++z) {
      for (int x = under.left; x < under.right(); ++x) {
        tiles.try_emplace({z, x}, TileSources{x, z, limits, {}, {}})
            .first->second.pieces.push_back(&piece);
      }
    }
    if (tiles.size() > MeshBuilder::max_tiles) {
      return std::nullopt;
    }
  }
  for (const Footprint& obstacle : sources.obstacles) {
    const CellRect under = tiles_under(settings, obstacle.bounds);
    for (auto tile = tiles.lower_bound({under.top, under.left});
         tile != tiles.end() && tile->second.z < under.bottom();) {
      const auto [z, x] = tile->first;
      if (under.contains(x, z)) {
        tile->second.obstacles.push_back(&obstacle);
        ++tile;
      } else {
        tile = tiles.lower_bound({x < under.left ? z : z + 1, under.left});
      }
    }
  }
  return tiles;
}

std::uint64_t fingerprint_of(const BakeSettings& settings, const TileSources& tile) {
  std::uint64_t contents = 0;
  for (const physics::detail::LevelPiece* piece : tile.pieces) {
    contents += digest(piece->fingerprint);
  }
  for (const Footprint* obstacle : tile.obstacles) {
    contents += obstacle->fingerprint;
  }
  return digest(baker_version, settings, tile.x, tile.z, tile.limits, contents) | 1U;
}

Rect area_of_tile(const BakeSettings& settings, const TileSources& tile) {
  const Vec2 corner{static_cast<float>(tile.x), static_cast<float>(tile.z)};
  return {corner * settings.tile_side(), (corner + Vec2{1, 1}) * settings.tile_side()};
}

}  // namespace

MeshBuilder::Outcome MeshBuilder::update(const MeshSources& sources,
                                         const physics::CollisionWorld* colliders, JobPool* pool) {
  const BakeSettings settings(sources.settings);
  Outcome outcome;
  std::optional<SourcesByTile> sorted = sort_into_tiles(settings, sources);
  if (!sorted) {
    outcome.fault = "the level covers over " + std::to_string(max_tiles) + " tiles of " +
                    to_text(settings.tile_side()) + " m: give the NavMesh a size, or a larger cell";
    sorted.emplace();
  }
  std::erase_if(tiles_, [&](const auto& tile) { return !sorted->contains(tile.first); });

  std::vector<std::pair<Version*, const TileSources*>> unbaked;
  const auto id = static_cast<std::uint32_t>(
      digest(settings, sources.settings.radius, sources.settings.height, sources.settings.mask));
  patches_.clear();
  for (const auto& [key, contents] : *sorted) {
    const std::uint64_t fingerprint = fingerprint_of(settings, contents);
    patches_.push_back({digest(id, fingerprint), area_of_tile(settings, contents)});
    Tile& tile = tiles_[key];
    if (tile.current.fingerprint != fingerprint) {
      std::swap(tile.current, tile.last);
    }
    if (tile.current.fingerprint != fingerprint) {
      tile.current = {fingerprint, nullptr, {}};
      if (sources.ahead != nullptr && sources.ahead->tiles_->contains(fingerprint)) {
        tile.current.baked = sources.ahead->tiles_->at(fingerprint);
      } else {
        unbaked.emplace_back(&tile.current, &contents);
      }
    }
  }

  JobPool alone(1);
  (pool != nullptr ? *pool : alone).parallel_for(unbaked.size(), [&](std::size_t index, unsigned) {
    const auto [version, contents] = unbaked[index];
    try {
      version->baked = std::make_shared<const MeshTile>(bake_tile(settings, *contents, *colliders));
    } catch (const Error& error) {
      const Vec2 corner = area_of_tile(settings, *contents).low;
      version->baked = std::make_shared<const MeshTile>();
      version->fault = "the tile from x = " + to_text(corner.x) + ", z = " + to_text(corner.y) +
                       " cannot be baked, because " + error.what();
    }
  });

  std::vector<PlacedTile> placed;
  placed.reserve(tiles_.size());
  for (const auto& [key, tile] : tiles_) {
    placed.push_back({key.second, key.first, tile.current.baked});
    outcome.fault = outcome.fault.empty() ? tile.current.fault : outcome.fault;
  }
  ground_ = std::make_unique<MeshGround>(sources.settings, settings.cell, std::move(placed),
                                         sources.links);
  ground_->id = id;
  radius_ = sources.settings.radius;
  outcome.tiles = tiles_.size();
  outcome.baked = unbaked.size();
  return outcome;
}

void MeshBuilder::list_patches(std::vector<Patch>& patches) const {
  patches.insert(patches.end(), patches_.begin(), patches_.end());
  for (const PolygonMesh::Link& link : ground_->mesh.links) {
    const Vec2 start = to_xz(link.from.point);
    patches.push_back(
        {digest(ground_->id, link.entity, link.from.point, link.to.point), {start, start}});
  }
}

void MeshBuilder::list_tiles(TilesByFingerprint& tiles) const {
  for (const auto& [key, tile] : tiles_) {
    tiles[tile.current.fingerprint] = tile.current.baked;
  }
}

}  // namespace orrery::navigation::detail
