// Which slots of a region are to be sampled: for all that they have, or for one component.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "replication/dirty_slots.hpp"

namespace orrery::server {

class SlotMarks {
 public:
  /// One bit per slot.
  using Bits = std::span<std::uint64_t>;

  [[nodiscard]] bool empty() const { return used_ == 0; }
  /// Keeps its memory.
  void clear() { used_ = 0; }

  /// They reach over at least this many slots.
  Bits bits_of(std::uint16_t component, std::size_t slots) {
    const auto end = sets_.begin() + static_cast<std::ptrdiff_t>(used_);
    auto found = std::ranges::find(sets_.begin(), end, component, &Set::component);
    if (found == end) {
      found = used_ < sets_.size() ? end : sets_.emplace(end);
      found->component = component;
      found->bits.clear();
      ++used_;
    }
    found->bits.resize((slots + 63) / 64);
    return found->bits;
  }

  [[nodiscard]] bool has(std::uint16_t component) const {
    return std::ranges::count(std::span(sets_).first(used_), component, &Set::component) != 0;
  }

  void add(DirtyList dirty_slots, std::size_t slots) {
    for (auto dirty = dirty_slots.begin(); dirty != dirty_slots.end();) {
      const std::uint16_t component = (*dirty)->component;
      const Bits bits = bits_of(component, slots);
      for (; dirty != dirty_slots.end() && (*dirty)->component == component; ++dirty) {
        set(bits, (*dirty)->slot);
      }
    }
  }

  static void set(Bits bits, Slot slot) { bits[slot / 64] |= std::uint64_t{1} << (slot % 64); }
  static void reset(Bits bits, Slot slot) { bits[slot / 64] &= ~(std::uint64_t{1} << (slot % 64)); }

  /// In ascending order.
  template <class Visit>
  static void each(Bits bits, Visit visit) {
    for (Slot index = 0; index < bits.size(); ++index) {
      for (std::uint64_t word = bits[index]; word != 0; word &= word - 1) {
        visit((index * 64) + static_cast<Slot>(std::countr_zero(word)));
      }
    }
  }

 private:
  struct Set {
    std::uint16_t component = 0;
    std::vector<std::uint64_t> bits;
  };

  /// Only the first `used_` mean anything.
  std::vector<Set> sets_;
  std::size_t used_ = 0;
};

}  // namespace orrery::server
