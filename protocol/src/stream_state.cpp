#include <algorithm>

#include <orrery/protocol/stream_state.hpp>

namespace orrery::protocol {
namespace {

// One step of the checksum that docs/protocol.md defines. It is short so that any client can have
// it.
std::uint64_t absorb(std::uint64_t state, std::uint64_t value) {
  state = (state ^ value) * 0x9e3779b97f4a7c15;
  return state ^ (state >> 32);
}

std::uint64_t id_checksum(std::uint64_t id) { return absorb(absorb(0, id), 0); }

}  // namespace

StreamState::StreamState(const Schema& schema) : schema_(&schema), tables_(schema.size()) {
  for (std::size_t component = 0; component < schema.size(); ++component) {
    tables_[component].width = schema[component].fields.size();
  }
}

std::uint64_t StreamState::component_checksum(std::size_t row, std::size_t component) const {
  if (!has(row, component)) {
    return 0;
  }
  std::uint64_t state = absorb(absorb(0, ids_[row]), component + 1);
  for (const Word word : words(row, component)) {
    state = absorb(state, static_cast<std::uint64_t>(word));
  }
  return state;
}

std::uint64_t StreamState::row_checksum(std::size_t row) const {
  std::uint64_t sum = id_checksum(ids_[row]);
  for (std::size_t component = 0; component < tables_.size(); ++component) {
    sum += component_checksum(row, component);
  }
  return sum;
}

void StreamState::append(std::uint64_t id) {
  ids_.push_back(id);
  checksum_ += id_checksum(id);
}

void StreamState::set(std::size_t row, std::size_t component, std::span<const Word> values) {
  checksum_ -= component_checksum(row, component);
  Table& table = tables_[component];
  if (row >= table.present.size()) {
    table.present.resize(row + 1);
    table.words.resize((row + 1) * table.width);
  }
  table.present[row] = 1;
  std::ranges::copy(values, table.words.data() + (row * table.width));
  checksum_ += component_checksum(row, component);
}

void StreamState::erase(std::size_t row, std::size_t component) {
  if (has(row, component)) {
    checksum_ -= component_checksum(row, component);
    tables_[component].present[row] = 0;
  }
}

void StreamState::remove(std::size_t row) {
  checksum_ -= row_checksum(row);
  const std::size_t last = ids_.size() - 1;
  for (std::size_t component = 0; component < tables_.size(); ++component) {
    Table& table = tables_[component];
    if (row != last && has(last, component)) {
      table.present[row] = 1;
      std::ranges::copy(words(last, component), table.words.data() + (row * table.width));
    } else if (row < table.present.size()) {
      table.present[row] = 0;
    }
    if (last < table.present.size()) {
      table.present[last] = 0;
    }
  }
  ids_[row] = ids_[last];
  ids_.pop_back();
}

}  // namespace orrery::protocol
