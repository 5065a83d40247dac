#include <algorithm>
#include <array>

#include <orrery/protocol/block_writer.hpp>

#include "copies.hpp"
#include "encodings.hpp"
#include "prediction.hpp"

namespace orrery::protocol {

namespace {

/// What has happened to one component since the block began.
struct PendingChanges {
  void start(std::size_t component, const ComponentSchema& schema) {
    clear_all(kept.lost, kept.slots, kept.words, gained);
    kept.component = component;
    kept.differing.assign(schema.fields.size(), 0);
    predictor.start(schema);
  }

  void set_buffer(ComponentTable& table, Slot slot, std::span<const Word> values,
                  Presence presence) {
    if (table.presence(slot) != presence || !std::ranges::equal(values, table.words(slot))) {
      gained.push_back(slot);
      table.set(slot, values, presence);
    }
  }

  template <std::size_t Width>
  void set_values(ComponentTable& table, std::span<const Slot> slots, const Word* values,
                  Presence presence) {
    ComponentTable::Editor<Width> editor(table);
    const std::size_t width = editor.width();
    const bool rotation = Width == Predictor::w + 1 && predictor.is_rotation();
    std::size_t listed = kept.slots.size();
    kept.slots.resize(listed + slots.size());
    kept.words.resize((listed + slots.size()) * width);
    Slot* const listed_slots = kept.slots.data();
    Word* residuals = kept.words.data() + (listed * width);
    std::array<Word, Width> in_registers{};
    Word* differing = Width != 0 ? in_registers.data() : kept.differing.data();
    for (const Slot slot : slots) {
      const Word* value = std::exchange(values, values + width);
      const Presence before = editor.presence(slot);
      if (before == Presence::absent) [[unlikely]] {
        gained.push_back(slot);
        editor.insert(slot, presence, [value](std::size_t field) { return value[field]; });
        continue;
      }
      const Word* old = editor.words(slot);
      Word any = 0;
      for (std::size_t field = 0; field < width; ++field) {
        any |= value[field] ^ old[field];
        differing[field] |= value[field] ^ old[field];
      }
      if (before != presence) [[unlikely]] {
        table.set_presence(slot, presence);
      } else if (any == 0) {
        continue;
      }
      listed_slots[listed++] = slot;
      editor.advance(slot, [&](std::size_t field, Word word, Word trend) {
        const Word next = value[field];
        residuals[field] = wrapping_subtract(next, wrapping_add(word, trend));
        return next;
      });
      if (rotation) {
        residuals[Predictor::w] = predictor.residual_of_w(value);
      }
      residuals += width;
    }
    std::ranges::transform(in_registers, kept.differing, kept.differing.begin(), std::bit_or{});
    kept.slots.resize(listed);
    kept.words.resize(listed * width);
  }

  /// All of it as a block says it, but for the slots that are copies.
  const ComponentChanges& merge(const StreamState& state, std::span<const Slot> copies,
                                bool keyframe) {
    const ComponentSchema& schema = state.schema()[kept.component];
    const ComponentTable& table = state.table(kept.component);
    uncopied.clear();
    std::ranges::set_difference(gained, copies, std::back_inserter(uncopied));
    if (uncopied.empty() && !schema.enableable) {
      return kept;
    }
    merged.component = kept.component;
    merged.lost = kept.lost;
    merged.differing = kept.differing;
    clear_all(merged.slots, merged.disabled, merged.lengths, merged.words, merged.trends);
    predictor.start(schema);
    std::size_t taken = 0;
    for (const Slot slot : uncopied) {
      taken = take_kept(taken, slot);
      take_gained(table, slot, keyframe);
    }
    take_kept(taken, max_slots);
    if (schema.enableable) {
      std::ranges::copy_if(merged.slots, std::back_inserter(merged.disabled),
                           [&](Slot slot) { return table.presence(slot) == Presence::disabled; });
    }
    return merged;
  }

  /// From the position `first` on, those below the slot. Returns the position after them.
  std::size_t take_kept(std::size_t first, Slot below) {
    std::size_t end = first;
    while (end < kept.slots.size() && kept.slots[end] < below) {
      merged.slots.push_back(kept.slots[end++]);
    }
    const std::size_t width = kept.differing.size();
    const auto words = std::span(kept.words).subspan(first * width, (end - first) * width);
    merged.words.insert(merged.words.end(), words.begin(), words.end());
    return end;
  }

  void take_gained(const ComponentTable& table, Slot slot, bool with_trends) {
    const std::span<const Word> values = table.words(slot);
    const std::size_t width = table.width();
    merged.slots.push_back(slot);
    if (table.is_buffer()) {
      merged.lengths.push_back(static_cast<std::uint32_t>(values.size() / width));
    }
    for (std::size_t first = 0; first < values.size(); first += width) {
      for (std::size_t field = 0; field < width; ++field) {
        merged.differing[field] |= values[first + field];
        merged.words.push_back(0);
      }
      predictor.to_residuals(&values[first], &merged.words[merged.words.size() - width]);
    }
    if (with_trends) {
      std::ranges::copy(table.trends(slot), std::back_inserter(merged.trends));
    }
  }

  /// The slots that lost it, and those that had it and have changed, with their residuals.
  ComponentChanges kept;
  /// The slots whose value is told afresh. Their residuals depend on the format.
  Slots gained;
  Predictor predictor;
  bool started = false;

  Slots uncopied;
  ComponentChanges merged;
};

}  // namespace

struct BlockWriter::Work {
  explicit Work(std::size_t most) : max_bytes(most), room(most) {}

  void clear(const StreamState& stream) {
    clear_all(turnover.left, turnover.destroyed, turnover.entered, turnover.ids);
    for (const std::size_t component : started) {
      components[component].started = false;
    }
    started.clear();
    components.resize(stream.schema().size());
    schema = &stream.schema();
  }

  PendingChanges& pending(std::size_t component) {
    PendingChanges& own = components[component];
    if (!std::exchange(own.started, true)) {
      started.insert(std::ranges::upper_bound(started, component), component);
      own.start(component, (*schema)[component]);
    }
    return own;
  }

  /// Nothing for a delta that has nothing to say.
  std::optional<Bytes> encode(const StreamState& stream, const BlockHeader& header,
                              const BlockFormat& format) {
    const bool keyframe = !header.baseline;
    const bool finds_copies = format.compact && !keyframe && !turnover.entered.empty();
    clear_all(copies.slots, copies.ids, copies.sources, copies.differences, selected);
    if (finds_copies) {
      find_copies(turnover, stream, format.components, copies, uncopied);
    }
    for (const std::size_t component : started) {
      if (includes(format.components, component)) {
        const ComponentChanges& changes =
            components[component].merge(stream, copies.slots, keyframe);
        if (!changes.empty()) {
          selected.push_back(&changes);
        }
      }
    }
    if (!keyframe && turnover.empty() && selected.empty()) {
      return std::nullopt;
    }
    try {
      const Bytes frame = encode({header, stream.checksum(format.components), &stream,
                                  finds_copies ? &uncopied : &turnover, selected},
                                 format);
      check_length(frame.size(), max_bytes);
      return frame;
    } catch (...) {
      room = EncodingRoom(max_bytes);
      throw;
    }
  }

  Bytes encode(const BlockContents& contents, const BlockFormat& format) {
    if (format.encoding == Encoding::plain) {
      return encode_plain(contents, room);
    }
    return format.compact ? encode_compact(contents, copies, room) : encode_packed(contents, room);
  }

  std::size_t max_bytes;
  const Schema* schema = nullptr;
  StreamState* state = nullptr;
  Turnover turnover;
  /// By component. Only those in `started`, which is ascending, mean anything.
  std::vector<PendingChanges> components;
  std::vector<std::size_t> started;

  // For the format that is being encoded.
  Copies copies;
  Turnover uncopied;
  std::vector<const ComponentChanges*> selected;
  EncodingRoom room;
};

BlockWriter::BlockWriter(std::size_t max_bytes) : work_(std::make_unique<Work>(max_bytes)) {}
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
  PendingChanges& pending = work_->pending(component);
  ComponentTable& table = work_->state->edit(component);
  table.reach(slots.back() + std::size_t{1});
  if (table.is_buffer()) {
    const std::size_t each = words.size() / slots.size();
    for (std::size_t index = 0; index < slots.size(); ++index) {
      pending.set_buffer(table, slots[index], words.subspan(index * each, each), presence);
    }
    return;
  }
  with_width(table.width(), [&](auto width) {
    pending.set_values<width()>(table, slots, words.data(), presence);
  });
}

void BlockWriter::erase(std::size_t component, Slot slot) {
  if (work_->state->table(component).presence(slot) != Presence::absent) {
    work_->pending(component).kept.lost.push_back(slot);
    work_->state->edit(component).erase(slot);
  }
}

std::optional<Bytes> BlockWriter::encode_changes(const BlockHeader& header,
                                                 const BlockFormat& format) {
  return work_->encode(*work_->state, header, format);
}

Bytes BlockWriter::encode_keyframe(const StreamState& state, const BlockHeader& header,
                                   const BlockFormat& format) {
  work_->clear(state);
  Turnover& turnover = work_->turnover;
  for (Slot slot = 0; slot < state.ids().size(); ++slot) {
    if (state.id(slot) != 0) {
      turnover.entered.push_back(slot);
      turnover.ids.push_back(state.id(slot));
    }
  }
  state.each_in_use([&](std::size_t component) {
    const ComponentTable& table = state.table(component);
    std::ranges::copy_if(turnover.entered, std::back_inserter(work_->pending(component).gained),
                         [&](Slot slot) { return table.presence(slot) != Presence::absent; });
  });
  return work_->encode(state, {header.stream, header.part, header.tick}, format).value_or(Bytes{});
}

}  // namespace orrery::protocol
