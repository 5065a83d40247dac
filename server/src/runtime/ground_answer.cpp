#include "runtime/ground_answer.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include <fmt/format.h>

#include "base/base64url.hpp"
#include "base/json.hpp"

namespace orrery::server {
namespace {

using navigation::detail::GridPicture;
using navigation::detail::MeshPicture;

/// A cost and a count for each run of every `step`th cell both ways. Nothing if there are too many.
std::optional<std::string> runs_of(const GridPicture& grid, std::size_t step) {
  const auto columns = static_cast<std::size_t>(grid.columns);
  std::string runs;
  std::uint8_t cost = 0;
  std::uint8_t count = 0;
  const auto end_run = [&] {
    if (count != 0) {
      runs += static_cast<char>(cost);
      runs += static_cast<char>(std::exchange(count, 0));
    }
  };
  const auto fits = [&] { return runs.size() <= 2 * GroundAnswer::max_runs; };
  for (std::size_t row = 0; row < grid.costs.size() && fits(); row += step * columns) {
    for (std::size_t cell = row; cell < row + columns; cell += step) {
      if (grid.costs[cell] != cost || count == UINT8_MAX) {
        end_run();
        cost = grid.costs[cell];
      }
      ++count;
    }
  }
  end_run();
  return fits() ? std::optional(std::move(runs)) : std::nullopt;
}

Json describe_grid(const GridPicture& grid) {
  for (std::size_t step = 1;; step *= 2) {
    if (const std::optional<std::string> runs = runs_of(grid, step)) {
      return {{"origin", {grid.origin.x, grid.origin.y, grid.origin.z}},
              {"cell", grid.cell},
              {"columns", grid.columns},
              {"rows", grid.rows},
              {"step", step},
              {"runs", to_base64url(*runs)}};
    }
  }
}

/// Encodes as many shapes of one kind as an answer still has room for.
struct ShapeAllowance {
  template <class T>
  std::string take(const std::vector<T>& values, std::size_t& left_out) {
    static_assert(std::endian::native == std::endian::little);
    const std::size_t shape_bytes = corners * sizeof(Vec3);
    const std::size_t shapes = values.size() * sizeof(T) / shape_bytes;
    const std::size_t taken = std::min(shapes, room);
    room -= taken;
    left_out += shapes - taken;
    return to_base64url({reinterpret_cast<const char*>(values.data()), taken * shape_bytes});
  }

  std::size_t corners;
  std::size_t room;
};

Json describe_meshes(const std::vector<MeshPicture>& meshes) {
  static_assert(sizeof(Vec3) == 3 * sizeof(float) && sizeof(MeshPicture::Link) == 2 * sizeof(Vec3));
  ShapeAllowance triangles{3, GroundAnswer::max_triangles};
  ShapeAllowance walls{2, GroundAnswer::max_walls};
  ShapeAllowance links{2, GroundAnswer::max_links};
  Json all = Json::array();
  for (const MeshPicture& mesh : meshes) {
    std::size_t left_out = 0;
    Json one{{"radius", mesh.radius}};
    one["triangles"] = triangles.take(mesh.triangles, left_out);
    one["walls"] = walls.take(mesh.walls, left_out);
    one["links"] = links.take(mesh.links, left_out);
    one["left_out"] = left_out;
    all.push_back(std::move(one));
  }
  return all;
}

}  // namespace

const std::string& GroundAnswer::text() {
  if (text_.empty()) {
    text_ = to_text({{"fingerprint", fmt::format("{:016x}", fingerprint_)},
                     {"grid", picture_.grid ? describe_grid(*picture_.grid) : Json()},
                     {"meshes", describe_meshes(picture_.meshes)}});
    picture_ = {};
  }
  return text_;
}

}  // namespace orrery::server
