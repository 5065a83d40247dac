// Notes of what may have changed in the watched regions since the last snapshot.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include <orrery/ecs/component_type.hpp>

#include "replication/shards.hpp"

namespace orrery::server {

struct DirtySlot {
  /// For the slot's entity and all its components.
  static constexpr std::uint16_t everything = UINT16_MAX;

  /// How many bytes a note on this component has of its value: all or none. A small value is copied
  /// while its row is at hand, because finding it again by its slot would cost two cache misses.
  static std::size_t bytes_copied(const ComponentType& type) {
    const bool plain = !type.buffer && !type.enableable && !type.shared;
    return plain && type.size <= sizeof value && type.size % 4 == 0 ? type.size : 0;
  }

  RegionIndex region = 0;
  std::uint16_t slot = 0;
  /// A position in the schema.
  std::uint16_t component = everything;
  std::array<std::byte, 16> value{};
};

class DirtySlots : public ShardLists<DirtySlot> {
 public:
  using ShardLists::ShardLists;

  /// `value` has `Size` bytes.
  template <std::size_t Size = 0>
  void note(unsigned lane, RegionIndex region, Slot slot,
            std::uint16_t component = DirtySlot::everything, const std::byte* value = nullptr) {
    DirtySlot& dirty = add(lane, region);
    dirty.region = region;
    dirty.slot = static_cast<std::uint16_t>(slot);
    dirty.component = component;
    if constexpr (Size != 0) {
      std::memcpy(dirty.value.data(), value, Size);
    }
  }
};

/// Those of one region.
using DirtyList = std::span<const DirtySlot* const>;

}  // namespace orrery::server
