#include "geometry/triangle_mesh.hpp"

#include <numeric>
#include <string>
#include <tuple>

#include <orrery/ecs/error.hpp>

#include "geometry/fingerprint.hpp"

namespace orrery::physics::detail {
namespace {

// Gives each vertex the number of the first that is at its place.
std::vector<std::uint32_t> weld(std::span<const Vec3> vertices) {
  std::vector<std::tuple<float, float, float, std::uint32_t>> sorted;
  sorted.reserve(vertices.size());
  for (const Vec3& vertex : vertices) {
    sorted.emplace_back(vertex.z, vertex.x, vertex.y, static_cast<std::uint32_t>(sorted.size()));
  }
  std::ranges::sort(sorted);
  std::vector<std::uint32_t> firsts(vertices.size());
  std::uint32_t first = std::get<3>(sorted.front());
  for (const auto& [z, x, y, index] : sorted) {
    first = vertices[index] == vertices[first] ? first : index;
    firsts[index] = first;
  }
  return firsts;
}

// Its height is under a millionth of its length, so rounding would decide where it faces.
bool is_degenerate(const Vec3& a, const Vec3& b, const Vec3& c) {
  const core::Double3 ab = core::widened(b) - core::widened(a);
  const core::Double3 ac = core::widened(c) - core::widened(a);
  return ab.cross(ac).length() <= std::max(1e-6 * std::max(ab.dot(ab), ac.dot(ac)), 1e-14);
}

TriangleSoup read_heights(std::span<const std::byte> bytes) {
  constexpr std::size_t max_side = 2049;
  std::size_t side = 2;
  while (side < max_side && 2 * side * side < bytes.size()) {
    ++side;
  }
  if (2 * side * side != bytes.size()) {
    throw Error(
        "a height field is a square of 2 to 2049 heights a side, with two bytes for each, "
        "and this has " +
        std::to_string(bytes.size()) + " bytes");
  }
  TriangleSoup soup;
  const auto count = static_cast<std::uint32_t>(side);
  const auto place = [count](std::uint32_t index) {
    return (static_cast<float>(index) / static_cast<float>(count - 1)) - 0.5F;
  };
  for (std::uint32_t index = 0; index < count * count; ++index) {
    const auto sample = bytes.subspan(std::size_t{2} * index, 2);
    const int height = std::to_integer<int>(sample[0]) | std::to_integer<int>(sample[1]) << 8;
    soup.vertices.push_back(
        {place(index % count), static_cast<float>(height) / 65535, place(index / count)});
    if (index % count != 0 && index >= count) {
      soup.triangles.push_back({index - count - 1, index - 1, index - count});
      soup.triangles.push_back({index - count, index - 1, index});
    }
  }
  return soup;
}

}  // namespace

TriangleMesh::TriangleMesh(TriangleSoup soup) : vertices_(std::move(soup.vertices)) {
  const std::vector<std::uint32_t> welded = weld(vertices_);
  std::vector<BoxTree::Item> items;
  items.reserve(soup.triangles.size());
  triangles_.reserve(soup.triangles.size());
  Fingerprint print;
  for (const auto& [first, second, third] : soup.triangles) {
    const Vec3& a = vertices_[first];
    const Vec3& b = vertices_[second];
    const Vec3& c = vertices_[third];
    if (!is_degenerate(a, b, c)) {
      items.push_back({joined(joined({a, a}, b), c), static_cast<std::uint32_t>(items.size())});
      triangles_.push_back({welded[first], welded[second], welded[third]});
      bounds_ = joined(bounds_, items.back().box);
      print.add(a, b, c);
    }
  }
  if (triangles_.empty()) {
    throw Error("none of its triangles has any area");
  }
  fingerprint_ = print.value();
  tree_.build(items);
  items = std::vector<BoxTree::Item>();
  find_neighbours();
}

void TriangleMesh::find_neighbours() {
  std::vector<std::uint32_t> ends(vertices_.size());
  for (const Corners& corners : triangles_) {
    for (const std::uint32_t corner : corners) {
      ends[corner] += 2;
    }
  }
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  std::vector<std::uint32_t> all(6 * triangles_.size());
  for (const Corners& corners : triangles_) {
    for (std::size_t place = 0; place < 3; ++place) {
      all[ends[corners[place]]++] = corners[(place + 1) % 3];
      all[ends[corners[place]]++] = corners[(place + 2) % 3];
    }
  }
  first_neighbours_.push_back(0);
  std::uint32_t begin = 0;
  for (const std::uint32_t end : ends) {
    const std::span own = std::span(all).subspan(begin, end - begin);
    std::ranges::sort(own);
    std::ranges::unique_copy(own, std::back_inserter(neighbours_));
    first_neighbours_.push_back(static_cast<std::uint32_t>(neighbours_.size()));
    begin = end;
  }
  neighbours_.shrink_to_fit();
}

HeightField::HeightField(std::span<const std::byte> bytes) : TriangleMesh(read_heights(bytes)) {}

}  // namespace orrery::physics::detail
