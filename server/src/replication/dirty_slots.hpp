// Notes of what may have changed, sorted by region as they are taken. Each lane of the job pool has
// lists of its own, so the threads that take notes share no memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "replication/region.hpp"

namespace orrery::server {

struct DirtySlot {
  /// For the slot's entity and all its components.
  static constexpr std::uint16_t everything = UINT16_MAX;
  static constexpr std::size_t max_value_bytes = 16;

  Slot slot = 0;
  /// A position in the schema.
  std::uint16_t component = everything;
  /// A small value is copied while its row is at hand, because finding it again by its cell would
  /// cost two cache misses.
  bool has_value = false;
  std::array<std::byte, max_value_bytes> value{};
};

class DirtySlots {
 public:
  explicit DirtySlots(unsigned lanes) : lanes_(lanes) {}

  /// Does nothing unless the region is watched. `value` has `Size` bytes.
  template <std::size_t Size = 0>
  void add(unsigned lane, const Region& region, Slot slot,
           std::uint16_t component = DirtySlot::everything, const std::byte* value = nullptr) {
    if (!region.watched) {
      return;
    }
    List& list = lanes_[lane][region.index()];
    if (list.size == list.room.size()) [[unlikely]] {
      list.room.resize(std::max<std::size_t>(8, 2 * list.size));
    }
    // Built in place, because copying it whole would have to wait for its parts to be stored.
    DirtySlot& dirty = list.room[list.size++];
    dirty.slot = slot;
    dirty.component = component;
    dirty.has_value = Size != 0;
    if constexpr (Size != 0) {
      std::memcpy(dirty.value.data(), value, Size);
    }
    // The processor cannot follow this many lists by itself.
    protocol::prefetch_line(&dirty + std::min<std::size_t>(6, list.room.size() - list.size));
  }

  /// Makes room for regions with indices below `end`.
  void reach(std::size_t end) {
    for (auto& lists : lanes_) {
      lists.resize(end);
    }
  }

  // Any number of threads may call these for different regions.

  void prefetch(const Region& region) const {
    for (const auto& lists : lanes_) {
      protocol::prefetch_line(&lists[region.index()]);
    }
  }

  /// Calls `visit(span)` with all the notes for a region.
  template <class Visit>
  void each(const Region& region, Visit visit) const {
    for (const auto& lists : lanes_) {
      if (const List& list = lists[region.index()]; list.size != 0) {
        visit(std::span(list.room).first(list.size));
      }
    }
  }

  void clear(const Region& region) {
    for (auto& lists : lanes_) {
      lists[region.index()].size = 0;
    }
  }

 private:
  /// Appending to a vector would be a call, and would clear the value first.
  struct List {
    std::vector<DirtySlot> room;
    std::size_t size = 0;
  };

  std::vector<std::vector<List>> lanes_;
};

}  // namespace orrery::server
