#include <algorithm>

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
  for (const Slots* slots : {&turnover.left, &turnover.destroyed, &turnover.entered}) {
    for (const Slot slot : std::span(*slots).first(std::min<std::size_t>(slots->size(), 8))) {
      state.prefetch(slot);
    }
  }
  for (const std::uint64_t id :
       std::span(turnover.ids).first(std::min<std::size_t>(turnover.ids.size(), 8))) {
    observer.expect(id);
  }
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

}  // namespace

struct BlockReader::Work {
  template <class Decoder>
  void apply(Decoder decoder, StreamState& state, BlockObserver& observer) {
    decoder.read(turnover);
    apply_turnover(turnover, state, observer);
    for (std::size_t least = 0; decoder.next(changes); least = changes.component + 1) {
      if (changes.component < least) {
        throw ProtocolError("a block's components are not in ascending order");
      }
      ComponentTable& table = state.table(changes.component);
      for (const Slots* slots : {&changes.lost, &changes.slots}) {
        require_filled(state, table, *slots);
        observer.changing(*slots);
      }
      for (const Slot slot : changes.lost) {
        table.erase(slot);
      }
      predictor.start(state.schema()[changes.component]);
      table.reach(changes.slots.empty() ? 0 : changes.slots.back() + std::size_t{1});
      with_width(table.width(), [&](auto width) {
        set_values<width(), std::is_same_v<Decoder, PackedDecoder>>(table);
      });
    }
  }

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

  Turnover turnover;
  ComponentChanges changes;
  Predictor predictor;
  Unpacker unpacker;
};

BlockReader::BlockReader() : work_(std::make_unique<Work>()) {}
BlockReader::BlockReader(BlockReader&&) noexcept = default;
BlockReader::~BlockReader() = default;

void BlockReader::apply(const Block& block, StreamState& state, const MemoryBudget& budget,
                        BlockObserver& observer) {
  if (block.plain != nullptr) {
    work_->apply(PlainDecoder(block, state.schema(), budget), state, observer);
  } else {
    work_->apply(PackedDecoder(block, state, budget, work_->unpacker), state, observer);
  }
}

}  // namespace orrery::protocol
