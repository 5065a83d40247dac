// The replicated state of one stream: numbered slots, each vacant or holding an entity and its
// components. An entity keeps its slot while it is in the stream, so blocks name slots, not ids.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include <orrery/protocol/component_table.hpp>

namespace orrery::protocol {

inline constexpr std::size_t max_slots = std::size_t{1} << 25;

/// By position in the schema. An empty one stands for all.
using ComponentSet = std::vector<bool>;

inline bool includes(const ComponentSet& set, std::size_t component) {
  return set.empty() || set[component];
}

/// The schema and the budget must outlive it.
class StreamState {
 public:
  /// What a slot is taken to cost besides its components: its id, and its entry in an index.
  static constexpr std::size_t slot_bytes = 96;

  explicit StreamState(const Schema& schema, MemoryBudget* budget = nullptr);

  [[nodiscard]] const Schema& schema() const { return *schema_; }
  /// By slot, with 0 for a vacant one.
  [[nodiscard]] std::span<const std::uint64_t> ids() const { return ids_; }
  [[nodiscard]] std::uint64_t id(Slot slot) const { return slot < ids_.size() ? ids_[slot] : 0; }
  /// How many slots are filled.
  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] const ComponentTable& table(std::size_t component) const {
    return tables_[component];
  }
  /// Only a slot that is filled may be given a component.
  [[nodiscard]] ComponentTable& edit(std::size_t component) {
    in_use_ |= std::uint64_t{1} << (component % 64);
    return tables_[component];
  }

  /// As it is for a client that gets only these components.
  [[nodiscard]] std::uint32_t checksum(const ComponentSet& components = {}) const;

  /// Visits the components that some slot has had, and perhaps a few more, in ascending order.
  template <class Visit>
  void each_in_use(Visit visit) const {
    const std::size_t count = tables_.size();
    for (std::size_t first = 0; first < count; first += 64) {
      for (std::uint64_t bits = in_use_; bits != 0; bits &= bits - 1) {
        if (const std::size_t component = first + static_cast<unsigned>(std::countr_zero(bits));
            component < count) {
          visit(component);
        }
      }
    }
  }

  /// Starts to fetch what leads to the slots.
  void prefetch_tables() const {
    each_in_use([this](std::size_t component) { prefetch_line(&tables_[component]); });
  }

  /// Starts to fetch all that the slot has.
  void prefetch(Slot slot) const {
    if (slot < ids_.size()) {
      prefetch_line(&ids_[slot]);
    }
    each_in_use([&](std::size_t component) { tables_[component].prefetch(slot); });
  }

  /// Makes room for the slots below `end`.
  void reach(std::size_t end);
  /// The slot must be vacant, and the id not 0.
  void enter(Slot slot, std::uint64_t id);
  /// The slot must be filled.
  void remove(Slot slot);

 private:
  const Schema* schema_;
  std::vector<std::uint64_t> ids_;
  std::vector<ComponentTable> tables_;
  /// A bit for each component that has been edited, which it shares with every 64th.
  std::uint64_t in_use_ = 0;
  std::size_t size_ = 0;
  std::uint64_t ids_checksum_ = 0;
  MemoryBudget::Share memory_;
};

}  // namespace orrery::protocol
