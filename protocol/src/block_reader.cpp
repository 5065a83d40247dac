#include <algorithm>
#include <array>

#include <orrery/protocol/block_reader.hpp>

#include "copies.hpp"
#include "encodings.hpp"
#include "prediction.hpp"

namespace orrery::protocol {
namespace {

[[noreturn]] void refuse_slot(Slot slot, const char* problem) {
  throw ProtocolError("a block names slot " + std::to_string(slot) + ", which is " + problem);
}

void require_filled(const StreamState& state, std::span<const Slot> slots) {
  for (const Slot slot : slots) {
    if (state.id(slot) == 0) {
      refuse_slot(slot, "vacant");
    }
  }
}

void enter(StreamState& state, Slot slot, std::uint64_t id) {
  if (state.id(slot) != 0 || id == 0) {
    refuse_slot(slot, "filled already, or given no id");
  }
  state.enter(slot, id);
}

void apply_copies(const Copies& copies, StreamState& state, BlockObserver& observer) {
  if (copies.slots.empty()) {
    return;
  }
  const Word* differences = copies.differences.data();
  for (std::size_t index = 0; index < copies.slots.size(); ++index) {
    enter(state, copies.slots[index], copies.ids[index]);
    differences = copy_model(state, copies.slots[index], copies.sources[index], differences);
  }
  observer.entered(copies.slots);
}

void apply_turnover(const Turnover& turnover, StreamState& state, BlockObserver& observer) {
  for (const bool destroyed : {false, true}) {
    const Slots& slots = destroyed ? turnover.destroyed : turnover.left;
    if (slots.empty()) {
      continue;
    }
    require_filled(state, slots);
    observer.removing(slots, destroyed);
    for (const Slot slot : slots) {
      state.remove(slot);
    }
  }
  if (turnover.entered.empty()) {
    return;
  }
  state.reach(turnover.entered.back() + std::size_t{1});
  for (std::size_t index = 0; index < turnover.entered.size(); ++index) {
    enter(state, turnover.entered[index], turnover.ids[index]);
  }
  observer.entered(turnover.entered);
}

/// All that one block says. It keeps its memory for the next.
struct Unpacked {
  /// Takes from `share` what it holds afterwards.
  template <class Decoder>
  void read(Decoder& decoder, MemoryBudget::Share& share) {
    packed = std::is_same_v<Decoder, PackedDecoder>;
    decoder.read(turnover);
    clear_all(copies.slots, copies.ids, copies.sources, copies.differences);
    for (count = 0;; ++count) {
      if (count == components.size()) {
        components.emplace_back();
      }
      ComponentChanges& changes = components[count];
      const std::size_t before = bytes_in(changes);
      if (!decoder.next(changes)) {
        break;
      }
      if (count != 0 && changes.component <= components[count - 1].component) {
        throw ProtocolError("a block's components are not in ascending order");
      }
      share.take(bytes_in(changes) - before);
      held += bytes_in(changes) - before;
    }
  }

  static std::size_t bytes_in(const ComponentChanges& changes) {
    return bytes_held(changes.lost, changes.slots, changes.disabled, changes.lengths, changes.words,
                      changes.differing, changes.trends);
  }

  /// Too large to be kept, or to have others beside it.
  [[nodiscard]] bool is_large() const {
    constexpr std::size_t most = std::size_t{256} << 10;
    return held + bytes_held(turnover.left, turnover.destroyed, turnover.entered, turnover.ids,
                             copies.ids, copies.differences) >
           most;
  }

  Turnover turnover;
  Copies copies;
  /// Only the first `count` mean anything.
  std::vector<ComponentChanges> components;
  std::size_t count = 0;
  /// By the components.
  std::size_t held = 0;
  bool packed = false;
  bool large = false;
};

/// Writes one component's values into its table.
struct Setter {
  template <std::size_t Width, bool Packed>
  void set_values(ComponentTable& table) {
    ComponentTable::Editor<Width> editor(table);
    const bool rotation = Packed && Width == Predictor::w + 1 && predictor.is_rotation();
    const bool all_enabled = changes.disabled.empty();
    Word* next = changes.words.data();
    for (const Slot slot : changes.slots) {
      Word* words = std::exchange(next, next + editor.width());
      const Presence before = editor.presence(slot);
      const Presence after = all_enabled ? Presence::enabled : presence_of(slot);
      // A slot that has the component is filled. Going by that saves a cache miss on the id.
      if (before == Presence::absent) [[unlikely]] {
        require_filled(state, {&slot, 1});
        if (Packed) {
          predictor.to_values(words);
        }
        editor.insert(slot, after, [words](std::size_t field) { return words[field]; });
        continue;
      }
      editor.advance(slot, [&](std::size_t field, Word word, Word trend) {
        if (!Packed) {
          return changes.differing[field] != 0 ? words[field] : word;
        }
        return rotation && field == Predictor::w
                   ? predictor.word_of_w(editor.words(slot), words[field])
                   : wrapping_add(wrapping_add(word, trend), words[field]);
      });
      if (before != after) [[unlikely]] {
        table.set_presence(slot, after);
      }
    }
  }

  void set_buffers(ComponentTable& table, bool packed) {
    require_filled(state, changes.slots);
    std::span<Word> rest = changes.words;
    for (std::size_t index = 0; const Slot slot : changes.slots) {
      const std::span<Word> words = rest.first(table.width() * changes.lengths[index++]);
      rest = rest.subspan(words.size());
      for (std::size_t first = 0; packed && first < words.size(); first += table.width()) {
        predictor.to_values(&words[first]);
      }
      table.set(slot, words, presence_of(slot));
    }
  }

  void set_trends(ComponentTable& table) const {
    const std::size_t width = table.width();
    for (std::size_t index = 0; index * width < changes.trends.size(); ++index) {
      table.set_trends(changes.slots[index],
                       std::span(changes.trends).subspan(index * width, width));
    }
  }

  [[nodiscard]] Presence presence_of(Slot slot) const {
    return std::ranges::binary_search(changes.disabled, slot) ? Presence::disabled
                                                              : Presence::enabled;
  }

  const StreamState& state;
  ComponentChanges& changes;
  Predictor& predictor;
};

}  // namespace

struct BlockReader::Work {
  Unpacked& block(std::size_t number) { return blocks[number % max_unpacked]; }

  std::array<Unpacked, max_unpacked> blocks;
  Predictor predictor;
  Unpacker unpacker;
};

BlockReader::BlockReader() : work_(std::make_unique<Work>()) {}
BlockReader::BlockReader(BlockReader&&) noexcept = default;
BlockReader::~BlockReader() = default;

bool BlockReader::unpack(std::size_t number, const Block& block, const Schema& schema,
                         MemoryBudget& budget) {
  Unpacked& unpacked = work_->block(number);
  // One that failed may have left much behind.
  if (unpacked.large) {
    unpacked = {};
  }
  unpacked.large = true;
  MemoryBudget::Share share(&budget);
  if (block.plain != nullptr) {
    PlainDecoder decoder(block, schema, budget);
    unpacked.read(decoder, share);
  } else {
    PackedDecoder decoder(block, schema, budget, work_->unpacker);
    unpacked.read(decoder, share);
    if (block.compact) {
      decoder.read(unpacked.copies);
    }
  }
  unpacked.large = unpacked.is_large();
  return !unpacked.large;
}

BlockReader::Comings BlockReader::comings(std::size_t number) const {
  const Unpacked& unpacked = work_->block(number);
  const Turnover& turnover = unpacked.turnover;
  return {turnover.left, turnover.destroyed, turnover.ids, unpacked.copies.ids};
}

void BlockReader::prefetch_changes(std::size_t number, const StreamState& state) const {
  const Unpacked& unpacked = work_->block(number);
  for (const ComponentChanges& changes : std::span(unpacked.components).first(unpacked.count)) {
    state.table(changes.component).prefetch(changes.slots);
  }
}

void BlockReader::prefetch_turnover(std::size_t number, const StreamState& state) const {
  const Unpacked& unpacked = work_->block(number);
  const Turnover& turnover = unpacked.turnover;
  for (const Slots* slots :
       {&turnover.left, &turnover.destroyed, &turnover.entered, &unpacked.copies.slots}) {
    // Past this many, the slots are close enough for the processor to follow by itself.
    for (const Slot slot : std::span(*slots).first(std::min<std::size_t>(slots->size(), 64))) {
      state.prefetch(slot);
    }
  }
  for (const Copies::Source& source : unpacked.copies.sources) {
    state.prefetch(source.model);
  }
}

void BlockReader::apply(std::size_t number, StreamState& state, BlockObserver& observer) {
  Unpacked& unpacked = work_->block(number);
  apply_turnover(unpacked.turnover, state, observer);
  for (ComponentChanges& changes : std::span(unpacked.components).first(unpacked.count)) {
    ComponentTable& table = state.edit(changes.component);
    if (!changes.lost.empty()) {
      require_filled(state, changes.lost);
      observer.changing(changes.lost);
    }
    observer.changing(changes.slots);
    for (const Slot slot : changes.lost) {
      table.erase(slot);
    }
    work_->predictor.start(state.schema()[changes.component]);
    table.reach(changes.slots.empty() ? 0 : changes.slots.back() + std::size_t{1});
    Setter setter{state, changes, work_->predictor};
    if (table.is_buffer()) {
      setter.set_buffers(table, unpacked.packed);
      continue;
    }
    with_width(table.width(), [&](auto width) {
      unpacked.packed ? setter.set_values<width(), true>(table)
                      : setter.set_values<width(), false>(table);
    });
    setter.set_trends(table);
  }
  apply_copies(unpacked.copies, state, observer);
  if (unpacked.large) {
    unpacked = {};
  }
}

}  // namespace orrery::protocol
