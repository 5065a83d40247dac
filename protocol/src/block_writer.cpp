#include <algorithm>
#include <array>

#include <orrery/protocol/block_writer.hpp>

#include "encodings.hpp"
#include "prediction.hpp"

namespace orrery::protocol {

struct BlockWriter::Work {
  struct Pending {
    ComponentChanges changes;
    Predictor predictor;
    bool started = false;
  };

  void clear(const StreamState& stream) {
    clear_all(turnover.left, turnover.destroyed, turnover.entered, turnover.ids);
    for (const std::size_t component : started) {
      components[component].started = false;
    }
    started.clear();
    components.resize(stream.schema().size());
    schema = &stream.schema();
  }

  Pending& pending(std::size_t component) {
    Pending& own = components[component];
    if (!std::exchange(own.started, true)) {
      started.push_back(component);
      ComponentChanges& changes = own.changes;
      clear_all(changes.lost, changes.slots, changes.disabled, changes.lengths, changes.words,
                changes.trends);
      changes.component = component;
      changes.differing.assign((*schema)[component].fields.size(), 0);
      own.predictor.start((*schema)[component]);
    }
    return own;
  }

  /// Lists a slot's value. `old` is null unless the value is to be told as a change to that there.
  void list(Pending& own, const ComponentTable* old, Slot slot, std::span<const Word> values,
            Presence presence) const {
    ComponentChanges& changes = own.changes;
    const std::size_t width = changes.differing.size();
    changes.slots.push_back(slot);
    if (presence == Presence::disabled) {
      changes.disabled.push_back(slot);
    }
    if ((*schema)[changes.component].buffer) {
      changes.lengths.push_back(static_cast<std::uint32_t>(values.size() / width));
    }
    const std::size_t start = changes.words.size();
    changes.words.resize(start + values.size());
    for (std::size_t first = 0; first < values.size(); first += width) {
      const std::span<const Word> element = values.subspan(first, width);
      own.predictor.to_residuals(old, slot, element, &changes.words[start + first]);
      for (std::size_t field = 0; field < width; ++field) {
        changes.differing[field] |= element[field] ^ (old != nullptr ? old->words(slot)[field] : 0);
      }
    }
  }

  void set(Pending& own, ComponentTable& table, Slot slot, std::span<const Word> values,
           Presence presence) const {
    const Presence before = table.presence(slot);
    if (before != presence || !std::ranges::equal(values, table.words(slot))) {
      list(own, before == Presence::absent || table.is_buffer() ? nullptr : &table, slot, values,
           presence);
      table.set(slot, values, presence);
    }
  }

  /// Does what `set` does, for as many of the slots as only change their words. Returns how many.
  template <std::size_t Width>
  static std::size_t advance(ComponentChanges& changes, ComponentTable& table,
                             std::span<const Slot> slots, const Word* values) {
    ComponentTable::Editor<Width> editor(table);
    const std::size_t width = editor.width();
    std::size_t count = 0;
    while (count < slots.size() && editor.is_enabled(slots[count])) {
      ++count;
    }
    std::size_t listed = changes.slots.size();
    changes.slots.resize(listed + count);
    changes.words.resize((listed + count) * width);
    std::array<Word, Width> in_registers{};
    Word* differing = Width != 0 ? in_registers.data() : changes.differing.data();
    for (const Slot slot : slots.first(count)) {
      const Word* old = editor.words(slot);
      Word any = 0;
      for (std::size_t field = 0; field < width; ++field) {
        any |= values[field] ^ old[field];
        differing[field] |= values[field] ^ old[field];
      }
      if (any != 0) {
        Word* residuals = &changes.words[listed * width];
        changes.slots[listed++] = slot;
        editor.advance(slot, [&](std::size_t field, Word word, Word trend) {
          const Word value = values[field];
          residuals[field] = wrapping_subtract(value, wrapping_add(word, trend));
          return value;
        });
      }
      values += width;
    }
    std::ranges::transform(in_registers, changes.differing, changes.differing.begin(),
                           std::bit_or{});
    changes.slots.resize(listed);
    changes.words.resize(listed * width);
    return count;
  }

  /// Chooses the components that the format shows.
  void select(const BlockFormat& format) {
    std::ranges::sort(started);
    selected.clear();
    for (const std::size_t component : started) {
      if (includes(format.components, component) && !components[component].changes.empty()) {
        selected.push_back(&components[component].changes);
      }
    }
  }

  Frame encode(const StreamState& stream, const BlockHeader& header, const BlockFormat& format) {
    const BlockContents contents{header, stream.checksum(format.components), &stream, &turnover,
                                 selected};
    Frame frame = format.encoding == Encoding::packed ? encode_packed(contents, packer)
                                                      : encode_plain(contents);
    check_length(frame.size(), max_bytes);
    return frame;
  }

  std::size_t max_bytes = 0;
  const Schema* schema = nullptr;
  StreamState* state = nullptr;
  Turnover turnover;
  /// By component. Only those in `started` mean anything.
  std::vector<Pending> components;
  std::vector<std::size_t> started;
  std::vector<const ComponentChanges*> selected;
  Packer packer;
};

BlockWriter::BlockWriter(std::size_t max_bytes) : work_(std::make_unique<Work>()) {
  work_->max_bytes = max_bytes;
}
BlockWriter::BlockWriter(BlockWriter&&) noexcept = default;
BlockWriter::~BlockWriter() = default;

void BlockWriter::begin(StreamState& state) {
  work_->clear(state);
  work_->state = &state;
}

void BlockWriter::remove(Slot slot, bool destroyed) {
  (destroyed ? work_->turnover.destroyed : work_->turnover.left).push_back(slot);
  work_->state->remove(slot);
}

void BlockWriter::enter(Slot slot, std::uint64_t id) {
  work_->turnover.entered.push_back(slot);
  work_->turnover.ids.push_back(id);
  work_->state->enter(slot, id);
}

void BlockWriter::set(std::size_t component, std::span<const Slot> slots,
                      std::span<const Word> words, Presence presence) {
  if (slots.empty()) {
    return;
  }
  Work::Pending& pending = work_->pending(component);
  ComponentTable& table = work_->state->edit(component);
  table.reach(slots.back() + std::size_t{1});
  const std::size_t each = table.is_buffer() ? words.size() / slots.size() : table.width();
  const bool usual =
      presence == Presence::enabled && !table.is_buffer() && !pending.predictor.special();
  for (std::size_t index = 0; index < slots.size();) {
    if (usual && table.presence(slots[index]) == Presence::enabled) {
      with_width(each, [&](auto width) {
        index += Work::advance<width()>(pending.changes, table, slots.subspan(index),
                                        words.data() + (index * each));
      });
    } else {
      work_->set(pending, table, slots[index], words.subspan(index * each, each), presence);
      ++index;
    }
  }
}

void BlockWriter::erase(std::size_t component, Slot slot) {
  if (work_->state->table(component).presence(slot) != Presence::absent) {
    work_->pending(component).changes.lost.push_back(slot);
    work_->state->edit(component).erase(slot);
  }
}

std::optional<Frame> BlockWriter::encode_changes(const BlockHeader& header,
                                                 const BlockFormat& format) {
  work_->select(format);
  if (work_->turnover.empty() && work_->selected.empty()) {
    return std::nullopt;
  }
  return work_->encode(*work_->state, header, format);
}

Frame BlockWriter::encode_keyframe(const StreamState& state, const BlockHeader& header,
                                   const BlockFormat& format) {
  work_->clear(state);
  Turnover& turnover = work_->turnover;
  for (Slot slot = 0; slot < state.ids().size(); ++slot) {
    if (state.id(slot) != 0) {
      turnover.entered.push_back(slot);
      turnover.ids.push_back(state.id(slot));
    }
  }
  for (std::size_t component = 0; component < state.schema().size(); ++component) {
    if (!includes(format.components, component)) {
      continue;
    }
    const ComponentTable& table = state.table(component);
    for (const Slot slot : turnover.entered) {
      if (table.presence(slot) != Presence::absent) {
        Work::Pending& pending = work_->pending(component);
        work_->list(pending, nullptr, slot, table.words(slot), table.presence(slot));
        std::ranges::copy(table.trends(slot), std::back_inserter(pending.changes.trends));
      }
    }
  }
  work_->select(format);
  return work_->encode(state, {header.stream, header.part, header.tick}, format);
}

}  // namespace orrery::protocol
