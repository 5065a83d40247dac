#include <algorithm>
#include <array>

#include <orrery/protocol/block_reader.hpp>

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

// A slot that has the component is filled. Asking that first saves a cache miss on the id.
void require_filled(const StreamState& state, const ComponentTable& table,
                    std::span<const Slot> slots) {
  for (const Slot& slot : slots) {
    if (table.presence(slot) == Presence::absent) {
      require_filled(state, {&slot, 1});
    }
  }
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
    if (state.id(turnover.entered[index]) != 0 || turnover.ids[index] == 0) {
      refuse_slot(turnover.entered[index], "filled already, or given no id");
    }
    state.enter(turnover.entered[index], turnover.ids[index]);
  }
  observer.entered(turnover.entered);
}

/// All that one block says. It keeps its memory for the next.
struct Unpacked {
  /// Takes from `share` what it holds afterwards.
  template <class Decoder>
  void read(Decoder decoder, MemoryBudget::Share& share) {
    packed = std::is_same_v<Decoder, PackedDecoder>;
    decoder.read(turnover);
    for (count = 0;; ++count) {
      components.resize(std::max(components.size(), count + 1));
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
    return held + bytes_held(turnover.left, turnover.destroyed, turnover.entered, turnover.ids) >
           most;
  }

  Turnover turnover;
  /// Only the first `count` mean anything.
  std::vector<ComponentChanges> components;
  std::size_t count = 0;
  /// By the components.
  std::size_t held = 0;
  bool packed = false;
};

/// Writes one component's values into its table.
struct Setter {
  template <std::size_t Width, bool Packed>
  void set_values(ComponentTable& table) {
    const bool usual = !table.is_buffer() && !(Packed && predictor.special()) &&
                       changes.disabled.empty() && changes.trends.empty();
    ComponentTable::Editor<Width> editor(table);
    Word* words = changes.words.data();
    for (std::size_t index = 0; index < changes.slots.size(); ++index) {
      const Slot slot = changes.slots[index];
      if (usual && editor.is_enabled(slot)) {
        editor.advance(slot, [&](std::size_t field, Word word, Word trend) {
          if (Packed) {
            return wrapping_add(wrapping_add(word, trend), words[field]);
          }
          return changes.differing[field] != 0 ? words[field] : word;
        });
        words += editor.width();
      } else {
        const std::size_t count = table.width() * (table.is_buffer() ? changes.lengths[index] : 1);
        set_value(table, index, {words, count}, Packed);
        words += count;
      }
    }
  }

  void set_value(ComponentTable& table, std::size_t index, std::span<Word> words, bool packed) {
    const Slot slot = changes.slots[index];
    const std::size_t width = table.width();
    const bool had = !table.is_buffer() && table.presence(slot) != Presence::absent;
    for (std::size_t first = 0; packed && first < words.size(); first += width) {
      predictor.to_values(had ? &table : nullptr, slot, words.subspan(first, width));
    }
    for (std::size_t field = 0; !packed && had && field < width; ++field) {
      words[field] = changes.differing[field] != 0 ? words[field] : table.words(slot)[field];
    }
    const bool disabled = std::ranges::binary_search(changes.disabled, slot);
    table.set(slot, words, disabled ? Presence::disabled : Presence::enabled);
    if (!changes.trends.empty()) {
      table.set_trends(slot, std::span(changes.trends).subspan(index * width, width));
    }
  }

  ComponentChanges& changes;
  Predictor& predictor;
};

}  // namespace

struct BlockReader::Work {
  std::array<Unpacked, max_unpacked> blocks;
  /// Where the last `unpack` stopped. Only that block can be large.
  std::size_t last = 0;
  Predictor predictor;
  Unpacker unpacker;
};

BlockReader::BlockReader() : work_(std::make_unique<Work>()) {}
BlockReader::BlockReader(BlockReader&&) noexcept = default;
BlockReader::~BlockReader() = default;

std::size_t BlockReader::unpack(std::span<const Block> blocks, const Schema& schema,
                                MemoryBudget& budget) {
  if (work_->blocks[work_->last].is_large()) {
    work_->blocks[work_->last] = {};
  }
  MemoryBudget::Share share(&budget);
  std::size_t count = 0;
  for (const Block& block : blocks.first(std::min(blocks.size(), max_unpacked))) {
    work_->last = count;
    Unpacked& unpacked = work_->blocks[count++];
    if (block.plain != nullptr) {
      unpacked.read(PlainDecoder(block, schema, budget), share);
    } else {
      unpacked.read(PackedDecoder(block, schema, budget, work_->unpacker), share);
    }
    if (unpacked.is_large()) {
      break;
    }
  }
  return count;
}

BlockReader::Comings BlockReader::comings(std::size_t block) const {
  const Turnover& turnover = work_->blocks[block].turnover;
  return {turnover.left, turnover.destroyed, turnover.ids};
}

void BlockReader::prefetch(std::size_t block, const StreamState& state) const {
  // Past this many, the slots are close enough for the processor to follow by itself.
  const auto first_few = [](const Slots& slots) {
    return std::span(slots).first(std::min<std::size_t>(slots.size(), 128));
  };
  const Unpacked& unpacked = work_->blocks[block];
  const Turnover& turnover = unpacked.turnover;
  for (const Slots* slots : {&turnover.left, &turnover.destroyed, &turnover.entered}) {
    for (const Slot slot : first_few(*slots)) {
      state.prefetch(slot);
    }
  }
  for (const ComponentChanges& changes : std::span(unpacked.components).first(unpacked.count)) {
    const ComponentTable& table = state.table(changes.component);
    for (const Slot slot : first_few(changes.slots)) {
      table.prefetch(slot);
    }
  }
}

void BlockReader::apply(std::size_t block, StreamState& state, BlockObserver& observer) {
  Unpacked& unpacked = work_->blocks[block];
  apply_turnover(unpacked.turnover, state, observer);
  for (ComponentChanges& changes : std::span(unpacked.components).first(unpacked.count)) {
    ComponentTable& table = state.edit(changes.component);
    for (const Slots* slots : {&changes.lost, &changes.slots}) {
      require_filled(state, table, *slots);
      observer.changing(*slots);
    }
    for (const Slot slot : changes.lost) {
      table.erase(slot);
    }
    work_->predictor.start(state.schema()[changes.component]);
    table.reach(changes.slots.empty() ? 0 : changes.slots.back() + std::size_t{1});
    Setter setter{changes, work_->predictor};
    with_width(table.width(), [&](auto width) {
      unpacked.packed ? setter.set_values<width(), true>(table)
                      : setter.set_values<width(), false>(table);
    });
  }
}

}  // namespace orrery::protocol
