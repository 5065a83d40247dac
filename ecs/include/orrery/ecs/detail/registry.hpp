// The component types that one world knows. A ComponentId is a position in this list: it depends
// on the order of registration, so it never reaches a hash, a file or the wire.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <orrery/ecs/component_type.hpp>

namespace orrery::detail {

using ComponentId = std::uint16_t;
inline constexpr ComponentId no_component = 0xffff;

class Registry {
 public:
  static constexpr std::size_t max_components = 4096;

  Registry();
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;
  ~Registry();

  /// `no_component` if the type is not registered.
  [[nodiscard]] ComponentId find(const ComponentType& type) const {
    for (std::size_t probe = type.name_hash;; ++probe) {
      const Slot& slot = slots_[probe & (slots_.size() - 1)];
      if (slot.type == &type || slot.type == nullptr) {
        return slot.id;
      }
    }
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
  [[nodiscard]] std::span<const Leaf> leaves(ComponentId id) const;

  /// Appends the value's fields with no padding and one spelling of NaN, so that equal values
  /// give equal bytes.
  void pack(ComponentId id, const std::byte* value, std::string& out) const;

  /// The one stored copy of a shared component's value.
  const std::byte* intern(ComponentId id, const std::byte* value);

 private:
  struct Slot {
    const ComponentType* type = nullptr;
    ComponentId id = no_component;
  };
  struct Entry;

  ComponentId add(const ComponentType& type);

  /// An open-addressed table by name hash, never more than a quarter full.
  std::vector<Slot> slots_;
  std::vector<const ComponentType*> types_;
  std::vector<Entry> entries_;
  std::string scratch_;
  bool sealed_ = false;
};

}  // namespace orrery::detail
