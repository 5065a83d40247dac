#include <algorithm>

#include <orrery/protocol/stream_state.hpp>

namespace orrery::protocol {

StreamState::StreamState(const Schema& schema, MemoryBudget* budget)
    : schema_(&schema), memory_(budget) {
  memory_.take((2 * sizeof(StreamState)) + (schema.size() * sizeof(ComponentTable)));
  tables_.reserve(schema.size());
  for (std::size_t component = 0; component < schema.size(); ++component) {
    tables_.emplace_back(schema, component, budget);
  }
}

std::uint32_t StreamState::checksum(const ComponentSet& components) const {
  std::uint64_t sum = ids_checksum_;
  each_in_use([&](std::size_t component) {
    sum += includes(components, component) ? tables_[component].checksum() : 0;
  });
  return static_cast<std::uint32_t>(sum >> 32);
}

void StreamState::reach(std::size_t end) {
  if (end > ids_.size()) {
    end = std::max(end, ids_.size() + (ids_.size() / 4));
    memory_.take((end - ids_.size()) * slot_bytes);
    ids_.reserve(end);
    ids_.resize(end);
  }
}

void StreamState::enter(Slot slot, std::uint64_t id) {
  reach(slot + std::size_t{1});
  ids_[slot] = id;
  ids_checksum_ += checksum::weight(slot, 0) * id;
  ++size_;
}

void StreamState::remove(Slot slot) {
  each_in_use([&](std::size_t component) { tables_[component].erase(slot); });
  ids_checksum_ -= checksum::weight(slot, 0) * ids_[slot];
  ids_[slot] = 0;
  --size_;
}

}  // namespace orrery::protocol
