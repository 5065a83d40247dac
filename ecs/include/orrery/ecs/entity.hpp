// An entity's identity: an index, and the generation of that index when the entity was made.
// An id belongs to one world. Once its entity is destroyed, it is never alive again.
#pragma once

#include <compare>
#include <cstdint>

namespace orrery {

/// The id of an entity. It is plain data, so a component may have one as a field.
class Entity {
 public:
  /// Makes "no entity", which is never alive, because generations start at 1.
  constexpr Entity() = default;
  /// Puts an id together from its two parts. It does not create an entity.
  constexpr Entity(std::uint32_t index, std::uint32_t generation)
      : id_(std::uint64_t{generation} << 32 | index) {}

  /// Returns the whole id, as clients and the admin API have it. The generation is its high half.
  [[nodiscard]] constexpr std::uint64_t id() const { return id_; }
  /// Returns the index, which a later entity may reuse once this one is destroyed.
  [[nodiscard]] constexpr std::uint32_t index() const { return static_cast<std::uint32_t>(id_); }
  /// Returns the number that tells this entity from others that have had its index.
  [[nodiscard]] constexpr std::uint32_t generation() const {
    return static_cast<std::uint32_t>(id_ >> 32);
  }

  /// Is false for "no entity". To learn whether an entity is alive, call World::alive.
  constexpr explicit operator bool() const { return id_ != 0; }
  /// Compares entities by `id()`.
  constexpr auto operator<=>(const Entity&) const = default;

 private:
  std::uint64_t id_ = 0;
};

}  // namespace orrery
