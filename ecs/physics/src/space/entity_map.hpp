// A value for each of some entities, by entity index. A value keeps its slot until it is erased.
// Slots depend on the map's history, so no result may depend on them.
#pragma once

#include <cstdint>
#include <vector>

#include <orrery/ecs/detail/pages.hpp>

namespace orrery::physics::detail {

/// For what is large and is read at random.
template <class T>
using Table = std::vector<T, orrery::detail::HugePageAllocator<T>>;

inline constexpr std::uint32_t no_slot = 0xffffffff;

template <class T>
class EntityMap {
 public:
  [[nodiscard]] std::uint32_t slot_of(std::uint32_t index) const {
    return index < slots_.size() ? slots_[index] : no_slot;
  }
  /// Null if the index has none.
  [[nodiscard]] T* find(std::uint32_t index) {
    return slot_of(index) != no_slot ? &values_[slots_[index]] : nullptr;
  }
  [[nodiscard]] const T* find(std::uint32_t index) const {
    return slot_of(index) != no_slot ? &values_[slots_[index]] : nullptr;
  }
  [[nodiscard]] T& in_slot(std::uint32_t slot) { return values_[slot]; }
  [[nodiscard]] const T& in_slot(std::uint32_t slot) const { return values_[slot]; }

  /// The index must have none. It may move the others in memory.
  T& insert(std::uint32_t index) {
    if (index >= slots_.size()) {
      slots_.resize(index + std::size_t{1}, no_slot);
    }
    if (free_.empty()) {
      slots_[index] = static_cast<std::uint32_t>(values_.size());
      return values_.emplace_back();
    }
    slots_[index] = free_.back();
    free_.pop_back();
    return values_[slots_[index]];
  }

  void erase(std::uint32_t index) {
    values_[slots_[index]] = T{};
    free_.push_back(slots_[index]);
    slots_[index] = no_slot;
  }

  /// In the order of the indices.
  template <class Visit>
  void each(const Visit& visit) const {
    for (const std::uint32_t slot : slots_) {
      if (slot != no_slot) {
        visit(values_[slot]);
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return values_.size() - free_.size(); }
  /// Every slot is below this.
  [[nodiscard]] std::size_t slots() const { return values_.size(); }

 private:
  std::vector<std::uint32_t> slots_;
  Table<T> values_;
  std::vector<std::uint32_t> free_;
};

/// Entity indices, each listed once, in the order in which they came.
class IndexSet {
 public:
  void insert(std::uint32_t index) {
    if (index >= present_.size()) {
      present_.resize(index + std::size_t{1});
    }
    if (!present_[index]) {
      present_[index] = true;
      list_.push_back(index);
    }
  }
  void clear() {
    for (const std::uint32_t index : list_) {
      present_[index] = false;
    }
    list_.clear();
  }
  [[nodiscard]] bool contains(std::uint32_t index) const {
    return index < present_.size() && present_[index];
  }
  [[nodiscard]] const std::vector<std::uint32_t>& list() const { return list_; }

 private:
  std::vector<bool> present_;
  std::vector<std::uint32_t> list_;
};

}  // namespace orrery::physics::detail
