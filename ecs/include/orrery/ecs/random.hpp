// Counter-based random numbers: the nth draw depends only on the key and on n, so no state is
// carried between ticks or shared between threads. Not for secrets.
#pragma once

#include <cstdint>

#include <orrery/ecs/detail/mix.hpp>
#include <orrery/ecs/entity.hpp>

namespace orrery {

/// A deterministic sequence of random numbers. As a system parameter, it is keyed by the world's
/// seed, the tick, the system's name and the entity being processed.
///
/// Draw in separate statements or inside braces, because C++ leaves the order of a call's arguments
/// open.
class Random {
 public:
  /// Starts the sequence for a seed. Equal seeds give equal sequences.
  constexpr explicit Random(std::uint64_t seed) : key_(detail::combine(0, seed)) {}

  /// Returns an independent sequence for each `stream`. It does not depend on what was drawn from
  /// this one.
  [[nodiscard]] constexpr Random fork(std::uint64_t stream) const {
    Random child = *this;
    child.key_ = detail::combine(key_, stream);
    child.drawn_ = 0;
    return child;
  }

  /// Draws 64 random bits.
  constexpr std::uint64_t bits() { return detail::mix(key_ + (++drawn_ * detail::golden_ratio)); }

  /// Draws a number uniformly from [0, 1).
  constexpr float uniform() {
    return static_cast<float>(static_cast<std::int32_t>(bits() >> 40)) * 0x1p-24F;
  }

  /// Draws a number uniformly from [low, high].
  constexpr float uniform(float low, float high) { return low + ((high - low) * uniform()); }

  /// Draws an integer uniformly from [0, bound), with a bias of at most bound / 2^32.
  constexpr std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>(((bits() >> 32) * bound) >> 32);
  }

  /// Returns true with the given probability, which is from 0 to 1.
  constexpr bool chance(float probability) { return uniform() < probability; }

 private:
  std::uint64_t key_;
  std::uint64_t drawn_ = 0;
};

/// A parameter that gives a system over spans a Random for each entity.
class RandomByEntity {
 public:
  /// Wraps a system's sequence, from which each entity's is forked.
  constexpr explicit RandomByEntity(const Random& system) : system_(system) {}

  /// Returns the Random that a per-entity system of the same name would get for this entity.
  [[nodiscard]] constexpr Random of(Entity entity) const { return system_.fork(entity.id()); }

 private:
  Random system_;
};

}  // namespace orrery
