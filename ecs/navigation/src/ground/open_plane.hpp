// The ground of a world that has no other. All of it is walkable, so every way is straight.
#pragma once

#include "ground/ground.hpp"

namespace orrery::navigation::detail {

class OpenPlane final : public Ground {
 public:
  [[nodiscard]] std::optional<Place> nearest(const Vec3& point, float /*radius*/,
                                             std::uint32_t /*region*/) const override {
    return Place{point};
  }
  [[nodiscard]] bool is_at(const Place& /*place*/, const Vec3& /*point*/) const override {
    return true;
  }
  [[nodiscard]] bool has(const Place& place) const override { return in_range(place.point); }
  [[nodiscard]] std::uint32_t region_of(const Place& /*place*/) const override { return 0; }
  [[nodiscard]] Place slide(const Place& from, Vec2 step, float /*radius*/) const override {
    const Vec3 to = from.point + from_xz(step);
    return in_range(to) ? Place{to} : from;
  }
  [[nodiscard]] bool is_clear(const Place& /*from*/, const Vec3& /*to*/,
                              float /*radius*/) const override {
    return true;
  }
  void find_walls(const Place& /*place*/, float /*radius*/, float /*reach*/,
                  Walls& /*walls*/) const override {}
  std::size_t search(const Place& from, const Place& to, float /*radius*/,
                     SearchMemory& memory) const override {
    memory.path = {{from.point}, {from_xz(to_xz(to.point), from.point.y)}};
    return 1;
  }
  [[nodiscard]] std::size_t field_size(const Place& /*goal*/, float /*reach*/) const override {
    return 0;
  }
  std::size_t start_field(FlowField& /*field*/, float /*reach*/,
                          SearchMemory& /*memory*/) const override {
    return 0;
  }
  std::size_t trace(const FlowField& /*field*/, const Place& from, const Place& to,
                    SearchMemory& memory) const override {
    return search(from, to, 0, memory);
  }
};

}  // namespace orrery::navigation::detail
