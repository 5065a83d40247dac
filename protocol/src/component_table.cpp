#include <algorithm>

#include <orrery/protocol/component_table.hpp>

namespace orrery::protocol {

bool has_trends(const ComponentSchema& component) {
  return !component.buffer &&
         std::ranges::any_of(component.fields, [](const auto& field) { return field.step > 0; });
}

ComponentTable::ComponentTable(const Schema& schema, std::size_t component, MemoryBudget* budget)
    : width_(schema[component].fields.size()),
      stride_(schema[component].buffer
                  ? 0
                  : width_ * (protocol::has_trends(schema[component]) ? 2 : 1)),
      column_(static_cast<std::uint32_t>(component + 1)),
      is_buffer_(schema[component].buffer),
      memory_(budget) {}

void ComponentTable::reach(std::size_t end) {
  const std::size_t size = presence_.size();
  if (end <= size) {
    return;
  }
  // Streams are many and mostly keep their size, so doubling would waste too much.
  end = std::max(end, size + (size / 4));
  memory_.take((end - size) *
               (1 + (stride_ * sizeof(Word)) + (is_buffer_ ? sizeof(std::vector<Word>) : 0)));
  const auto grow = [](auto& items, std::size_t count) {
    items.reserve(count);
    items.resize(count);
  };
  grow(presence_, end);
  grow(rows_, end * stride_);
  grow(buffers_, is_buffer_ ? end : 0);
}

std::uint64_t ComponentTable::term(Slot slot) const {
  auto folded = static_cast<std::uint64_t>(presence_[slot]);
  for (const Word word : words(slot)) {
    folded = (folded * checksum::factor) + static_cast<std::uint64_t>(word);
  }
  return checksum::weight(slot, column_) * folded;
}

void ComponentTable::set(Slot slot, std::span<const Word> values, Presence presence) {
  reach(slot + std::size_t{1});
  if (!is_buffer_ && presence_[slot] != Presence::absent) {
    Editor<0>(*this).advance(slot, [&](std::size_t field, Word, Word) { return values[field]; });
    checksum_ -= term(slot);
  } else if (is_buffer_) {
    erase(slot);
    memory_.take(values.size_bytes());
    buffers_[slot].assign(values.begin(), values.end());
  } else {
    Word* row = rows_.data() + (slot * stride_);
    std::fill(std::ranges::copy(values, row).out, row + stride_, 0);
  }
  presence_[slot] = presence;
  checksum_ += term(slot);
}

void ComponentTable::set_trends(Slot slot, std::span<const Word> values) {
  std::ranges::copy(values, rows_.data() + (slot * stride_) + width_);
}

void ComponentTable::erase_present(Slot slot) {
  checksum_ -= term(slot);
  presence_[slot] = Presence::absent;
  if (is_buffer_) {
    memory_.give_back(words(slot).size_bytes());
    buffers_[slot] = std::vector<Word>();
  }
}

}  // namespace orrery::protocol
