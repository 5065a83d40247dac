// The iteration workload, position += velocity * dt, as its peers see it. Its numbers are small
// multiples of 1/64, so the sums are exact with or without a fused multiply-add.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "comparison.hpp"

namespace orrery::bench {

inline constexpr unsigned motion_rate = 64;
inline constexpr float motion_dt = 1.F / motion_rate;

struct Motion {
  std::size_t entities;
  /// Entity i has the tags that the bits of i % kinds give. At most 64.
  std::size_t kinds;
};

/// Calls `visit<Bit>()` for each tag that the entity has.
template <class Visitor, std::size_t Bit = 0>
void for_each_tag(Motion motion, std::size_t entity, const Visitor& visit) {
  if ((entity % motion.kinds >> Bit & 1U) != 0) {
    visit.template operator()<Bit>();
  }
  if constexpr (Bit < 5) {
    for_each_tag<Visitor, Bit + 1>(motion, entity, visit);
  }
}

struct PeerPosition {
  float x, y, z;
};

struct PeerVelocity {
  float x, y, z;
};

template <class Velocity>
Velocity velocity_of(std::size_t entity) {
  Velocity velocity{};
  velocity.x = static_cast<float>(entity % 7) + 1;
  velocity.y = static_cast<float>(entity % 5) - 2;
  velocity.z = static_cast<float>(entity % 3) - 4;
  return velocity;
}

/// A result is the sum of this over all entities.
template <class Position>
std::uint64_t digest(const Position& position) {
  const auto bits = [](float value) { return std::uint64_t{std::bit_cast<std::uint32_t>(value)}; };
  return bits(position.x) + (bits(position.y) << 10) + (bits(position.z) << 20);
}

/// Only the peers call it, so it is compiled with their flags.
inline void move_all(PeerPosition* __restrict positions, const PeerVelocity* __restrict velocities,
                     std::size_t count) {
  for (std::size_t index = 0; index < count; ++index) {
    positions[index].x += velocities[index].x * motion_dt;
    positions[index].y += velocities[index].y * motion_dt;
    positions[index].z += velocities[index].z * motion_dt;
  }
}

Contender plain_arrays(Motion motion);
Contender entt_group(Motion motion);
Contender entt_pages(Motion motion);

}  // namespace orrery::bench
