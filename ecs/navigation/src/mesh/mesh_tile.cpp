// The file of baked tiles: a line that names the format, a digest of the rest, and the tiles.
#include "mesh/mesh_tile.hpp"

#include <orrery/ecs/byte_stream.hpp>
#include <orrery/ecs/error.hpp>

#include "ground/digest.hpp"

namespace orrery::navigation {
namespace {

constexpr std::string_view bake_format = "orrery navigation meshes 1\n";

std::uint64_t digest_of(std::string_view bytes) {
  return detail::digest_bytes(bytes.size(), std::as_bytes(std::span(bytes)));
}

bool is_sound(const detail::MeshTile& tile) {
  std::size_t corners = 0;
  std::size_t triangles = 0;
  for (const detail::TilePolygon& polygon : tile.polygons) {
    if (polygon.corners < 3 || polygon.corners > 6 || polygon.triangles == 0) {
      return false;
    }
    corners += polygon.corners;
    triangles += polygon.triangles;
  }
  const auto fits = [&](const detail::TileCorner& corner) {
    return std::max(corner.x, corner.z) <= detail::tile_voxels &&
           (corner.beyond == detail::TileCorner::outside || corner.beyond < tile.polygons.size());
  };
  return corners == tile.corners.size() && 3 * triangles == tile.surface.size() &&
         std::ranges::all_of(tile.corners, fits) &&
         std::ranges::all_of(tile.surface, detail::in_range);
}

}  // namespace

std::string detail::write_tiles(const TilesByFingerprint& tiles) {
  std::string body;
  for (const auto& [fingerprint, tile] : tiles) {
    ByteWriter(body).write(fingerprint, tile->polygons, tile->corners, tile->surface);
  }
  std::string file(bake_format);
  ByteWriter(file).write(digest_of(body));
  return file + body;
}

BakedMeshes::BakedMeshes(std::span<const std::byte> bytes) {
  std::string_view file(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (!file.starts_with(bake_format) || file.size() < bake_format.size() + sizeof(std::uint64_t)) {
    throw Error("it is not what 'bake' writes");
  }
  file.remove_prefix(bake_format.size());
  ByteReader in(file);
  std::uint64_t digest = 0;
  in.read(digest);
  auto all = std::make_shared<Tiles>();
  bool sound = digest == digest_of(file.substr(sizeof digest));
  while (sound && in.remaining() != 0) {
    std::uint64_t fingerprint = 0;
    detail::MeshTile tile;
    in.read(fingerprint, tile.polygons, tile.corners, tile.surface);
    sound = is_sound(tile);
    (*all)[fingerprint] = std::make_shared<const detail::MeshTile>(std::move(tile));
  }
  if (!sound) {
    throw Error("it is damaged: bake it again");
  }
  tiles_ = std::move(all);
}

}  // namespace orrery::navigation
