// What one run of one system has drawn. However much that is, only the shapes nearest to a focus
// are kept, so its memory is bounded.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <orrery/ecs/appearance.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery::detail {

struct DebugShape {
  static constexpr std::size_t max_kept = 10'000;

  enum class Kind : std::uint8_t { line, box, sphere };

  /// From the focus to a sphere around the shape. It is negative inside that.
  float distance;
  /// It orders those at one distance, so that they do not change places from tick to tick.
  std::uint32_t serial;
  Kind kind;
  Colour colour;
  /// A line's ends, a box's centre and size, or a sphere's centre and, in `b.x`, its radius.
  Vec3 a;
  Vec3 b;
  Quat rotation{};
};

struct DebugLabel {
  static constexpr std::size_t max_kept = 500;
  static constexpr std::size_t max_bytes = 100;

  [[nodiscard]] std::string_view text() const { return {bytes.data(), size}; }

  float distance;
  std::uint32_t serial;
  Colour colour;
  Vec3 place;
  std::optional<double> number;
  std::uint8_t size = 0;
  std::array<char, max_bytes> bytes{};
};

/// Any number of threads may draw at once. Any may read, once none draws.
class DebugDrawing {
 public:
  /// Those of one drawing that were chosen, nearest first.
  struct Selection {
    std::vector<DebugShape> shapes;
    std::vector<DebugLabel> labels;
  };

  /// With as many lanes as there are threads, none waits for another.
  explicit DebugDrawing(unsigned lanes);
  DebugDrawing(const DebugDrawing&) = delete;
  DebugDrawing& operator=(const DebugDrawing&) = delete;
  ~DebugDrawing();

  /// Empties it, and keeps its memory.
  void restart(const Vec3& focus);

  void line(const Vec3& from, const Vec3& to, Colour colour);
  void box(const Vec3& centre, const Vec3& size, const Quat& rotation, Colour colour);
  void sphere(const Vec3& centre, float radius, Colour colour);
  void label(const Vec3& place, std::string_view text, std::optional<double> number, Colour colour);

  /// How many of those calls there were, whether or not their shapes were kept.
  [[nodiscard]] std::uint64_t drawn() const;

  /// The nearest `max_kept` shapes and labels of them all, as one selection for each drawing.
  /// A drawing may be null.
  static std::vector<Selection> select_nearest(std::span<const DebugDrawing* const> drawings);

 private:
  struct Lane;
  class Claim;

  Vec3 focus_;
  std::vector<Lane> lanes_;
};

}  // namespace orrery::detail
