#include <algorithm>

#include <orrery/protocol/component_table.hpp>

namespace orrery::protocol {

bool has_trends(const ComponentSchema& component) {
  return !component.buffer &&
         std::ranges::any_of(component.fields, [](const auto& field) { return field.step > 0; });
}

ComponentTable::ComponentTable(const Schema& schema, std::size_t component, MemoryBudget* budget)
    : width_(static_cast<std::uint32_t>(schema[component].fields.size())),
      stride_(schema[component].buffer
                  ? 0
                  : width_ * (protocol::has_trends(schema[component]) ? 2U : 1U)),
      column_(static_cast<std::uint32_t>(component + 1)),
      is_buffer_(schema[component].buffer),
      memory_(budget) {}

void ComponentTable::prefetch(std::span<const Slot> slots) const {
  // Past this many, the processor follows by itself.
  slots = slots.first(std::min<std::size_t>(slots.size(), 64));
  if (slots.empty() || slots.back() >= presence_.size()) {
    return;
  }
  prefetch_lines(std::span(&presence_[slots.front()], &presence_[slots.back()] + 1), 2);
  prefetch_line(&presence_[slots.back()]);
  if (stride_ == 0) {
    return;
  }
  for (const Slot slot : slots) {
    prefetch_line(row_of(slot));
    prefetch_line(row_of(slot) + stride_ - 1);
  }
}

void ComponentTable::grow(std::size_t end) {
  const std::size_t size = presence_.size();
  // Streams are many and mostly keep their size, so doubling would waste too much.
  end = std::max(end, size + (size / 4));
  memory_.take((end - size) *
               (1 + (stride_ * sizeof(Word)) + (is_buffer_ ? sizeof(std::vector<Word>) : 0)));
  const auto resize = [](auto& items, std::size_t count) {
    items.reserve(count);
    items.resize(count);
  };
  resize(presence_, end);
  resize(rows_, end * stride_);
  resize(buffers_, is_buffer_ ? end : 0);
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
  if (is_buffer_) {
    erase(slot);
    memory_.take(values.size_bytes());
    buffers_[slot].assign(values.begin(), values.end());
    presence_[slot] = presence;
    checksum_ += term(slot);
  } else if (presence_[slot] == Presence::absent) {
    Editor<0>(*this).insert(slot, presence, [&](std::size_t field) { return values[field]; });
  } else {
    Editor<0>(*this).advance(slot, [&](std::size_t field, Word, Word) { return values[field]; });
    set_presence(slot, presence);
  }
}

void ComponentTable::set_presence(Slot slot, Presence presence) {
  checksum_ -= term(slot);
  presence_[slot] = presence;
  checksum_ += term(slot);
}

void ComponentTable::set_trends(Slot slot, std::span<const Word> values) {
  std::ranges::copy(values, rows_.data() + (std::size_t{slot} * stride_) + width_);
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
