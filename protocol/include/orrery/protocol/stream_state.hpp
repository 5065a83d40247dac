// The replicated state of one stream: numbered slots, each vacant or holding an entity and its
// components. An entity keeps its slot while it is in the stream, so blocks name slots, not ids.
#pragma once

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
  [[nodiscard]] ComponentTable& table(std::size_t component) { return tables_[component]; }

  /// As it is for a client that gets only these components.
  [[nodiscard]] std::uint32_t checksum(const ComponentSet& components = {}) const;

  // Two steps, some time apart, that fetch what any block will read.
  void prefetch_tables() const { prefetch_lines(std::as_bytes(std::span(tables_)), 32); }
  void prefetch_presence() const {
    for (const ComponentTable& table : tables_) {
      table.prefetch();
    }
  }

  /// Starts to fetch what `remove` will read.
  void prefetch(Slot slot) const {
    if (slot < ids_.size()) {
      __builtin_prefetch(&ids_[slot]);
    }
    for (const ComponentTable& table : tables_) {
      table.prefetch(slot);
    }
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
  std::size_t size_ = 0;
  std::uint64_t ids_checksum_ = 0;
  MemoryBudget::Share memory_;
};

}  // namespace orrery::protocol
