// The parts of a PointTree, for the code that changes it and the code that searches it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include <orrery/ecs/entity.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::detail::tree {

inline constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr Entity highest_id(none, none);

inline constexpr std::uint32_t bucket_capacity = 32;
// Building leaves room to insert, and merging waits for far fewer, so neither undoes the other.
inline constexpr std::uint32_t built_size = 28;
inline constexpr std::uint32_t merged_size = 12;
// On average. A new grid has between half of the first and all of it, well inside the other two.
inline constexpr std::size_t most_laid_per_cell = 20;
inline constexpr std::size_t most_per_cell = 30;
inline constexpr std::size_t least_per_cell = 3;

inline constexpr std::array axes{&Vec3::x, &Vec3::y, &Vec3::z};

inline bool finite(const Vec3& v) {
  return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}

// By value, these compile to one instruction each. Those of <algorithm> often become branches.
inline float lesser(float a, float b) { return a < b ? a : b; }
inline float greater(float a, float b) { return a > b ? a : b; }

/// A point without padding.
struct Slot {
  Vec3 position;
  std::array<std::uint32_t, 2> id{};

  static Slot of(const Vec3& position, Entity entity) {
    return {position, std::bit_cast<decltype(id)>(entity)};
  }
  [[nodiscard]] Entity entity() const { return std::bit_cast<Entity>(id); }
};

struct Bucket : std::array<Slot, bucket_capacity> {};

/// Where an entity is in the tree. All bits are set if it is not there.
class Seat {
 public:
  Seat() = default;
  Seat(std::uint32_t leaf, std::uint32_t slot) : bits_((leaf * bucket_capacity) + slot) {}

  [[nodiscard]] bool taken() const { return bits_ != none; }
  [[nodiscard]] std::uint32_t leaf() const { return bits_ / bucket_capacity; }
  [[nodiscard]] std::uint32_t slot() const { return bits_ % bucket_capacity; }

 private:
  std::uint32_t bits_ = none;
};

struct Box {
  Vec3 low{infinity, infinity, infinity};
  Vec3 high{-infinity, -infinity, -infinity};

  void cover(const Box& other) {
    low = {lesser(low.x, other.low.x), lesser(low.y, other.low.y), lesser(low.z, other.low.z)};
    high = {greater(high.x, other.high.x), greater(high.y, other.high.y),
            greater(high.z, other.high.z)};
  }

  [[nodiscard]] Vec3 closest_to(const Vec3& v) const {
    return {lesser(greater(v.x, low.x), high.x), lesser(greater(v.y, low.y), high.y),
            lesser(greater(v.z, low.z), high.z)};
  }
};

struct Split {
  Entity entity;
  float coordinate = 0;
  std::uint32_t axis = 0;

  [[nodiscard]] bool is_left(const Slot& point) const {
    const float own = point.position.*axes[axis];
    if (own == coordinate) [[unlikely]] {
      return point.entity() < entity;
    }
    return own < coordinate;
  }
};

struct Node {
  Box box;
  Entity least = highest_id;
  Split split;
  /// It is not kept above the cells.
  std::uint32_t count = 0;
  /// It is kept only below the cells.
  std::uint32_t parent = none;
  /// The first of two children. A leaf has none, and a bucket instead.
  std::uint32_t children = none;
  std::uint32_t bucket = none;

  [[nodiscard]] bool empty() const { return least == highest_id; }
  [[nodiscard]] bool covers(const Slot& point) const {
    return least <= point.entity() && box.closest_to(point.position) == point.position;
  }
  void cover(const Box& other, Entity entity) {
    box.cover(other);
    least = entity.id() < least.id() ? entity : least;
  }
  void cover(const Slot& point) { cover({point.position, point.position}, point.entity()); }
};

// A large table starts on a page, so each of these then starts on a cache line.
inline constexpr std::size_t line_bytes = 64;
static_assert(sizeof(Node) == line_bytes && sizeof(Bucket) % line_bytes == 0);

}  // namespace orrery::detail::tree
