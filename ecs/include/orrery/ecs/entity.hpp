// An entity's identity: an index, and the generation of that index when the entity was made.
// An id belongs to one world. Once its entity is destroyed, it is never alive again.
#pragma once

#include <compare>
#include <cstdint>

namespace orrery {

class Entity {
 public:
  /// No entity. It is never alive, because generations start at 1.
  constexpr Entity() = default;
  constexpr Entity(std::uint32_t index, std::uint32_t generation)
      : id_(std::uint64_t{generation} << 32 | index) {}

  [[nodiscard]] constexpr std::uint64_t id() const { return id_; }
  [[nodiscard]] constexpr std::uint32_t index() const { return static_cast<std::uint32_t>(id_); }
  [[nodiscard]] constexpr std::uint32_t generation() const {
    return static_cast<std::uint32_t>(id_ >> 32);
  }

  /// False for no entity. To learn whether an entity is alive, ask its world.
  constexpr explicit operator bool() const { return id_ != 0; }
  constexpr auto operator<=>(const Entity&) const = default;

 private:
  std::uint64_t id_ = 0;
};

}  // namespace orrery
