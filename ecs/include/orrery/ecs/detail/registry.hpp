// The component types that one world knows. A ComponentId is a position in this list: it depends
// on the order of registration, so it never reaches a hash, a file or the wire.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <orrery/ecs/detail/leaves.hpp>

namespace orrery::detail {

using ComponentId = std::uint16_t;
inline constexpr ComponentId no_component = 0xffff;

/// The components that every world has, in the order of their ids.
namespace built_in {
inline constexpr ComponentId prefab = 0;
inline constexpr ComponentId disabled = 1;
inline constexpr ComponentId destroyed = 2;
inline constexpr ComponentId linked = 3;
inline constexpr ComponentId position = 4;
inline constexpr ComponentId rotation = 5;
inline constexpr ComponentId scale = 6;
inline constexpr ComponentId parent = 7;
inline constexpr ComponentId child = 8;
inline constexpr ComponentId local_to_world = 9;
}  // namespace built_in

class Registry {
 public:
  static constexpr std::size_t max_components = 4096;

  Registry();

  /// `no_component` if the type is not registered.
  [[nodiscard]] ComponentId find(const ComponentType& type) const { return slot_of(type).id; }
  /// The same, but only for a plain component: a tag or a value in each row, which any entity may
  /// gain or lose with no further consequence.
  [[nodiscard]] ComponentId find_plain(const ComponentType& type) const {
    return slot_of(type).plain_id;
  }

  /// Registers the type if it is new.
  ComponentId id_of(const ComponentType& type) {
    const ComponentId id = find(type);
    return id != no_component ? id : add(type);
  }

  /// From now on a new type is an error, because the list has been published as a schema.
  void seal() { sealed_ = true; }

  /// Indexed by id.
  [[nodiscard]] std::span<const ComponentType* const> types() const { return types_; }
  [[nodiscard]] std::span<const Leaf> leaves(ComponentId id) const { return entries_[id].leaves; }
  /// The offsets of the fields that name an entity.
  [[nodiscard]] std::span<const std::size_t> references(ComponentId id) const {
    return entries_[id].references;
  }

  /// Appends the value's fields with no padding and one spelling of NaN, so that equal values
  /// give equal bytes.
  void pack(ComponentId id, const std::byte* value, std::string& out) const;

 private:
  struct Slot {
    const ComponentType* type = nullptr;
    ComponentId id = no_component;
    ComponentId plain_id = no_component;
  };
  struct Entry {
    std::vector<Leaf> leaves;
    std::vector<std::size_t> references;
  };

  [[nodiscard]] const Slot& slot_of(const ComponentType& type) const {
    for (std::size_t probe = type.name_hash;; ++probe) {
      const Slot& slot = slots_[probe & slot_mask_];
      if (slot.type == &type || slot.type == nullptr) [[likely]] {
        return slot;
      }
    }
  }
  ComponentId add(const ComponentType& type);

  /// An open-addressed table by name hash, never more than a quarter full.
  std::vector<Slot> slots_;
  std::size_t slot_mask_ = 0;
  std::vector<const ComponentType*> types_;
  std::vector<Entry> entries_;
  bool sealed_ = false;
};

}  // namespace orrery::detail
