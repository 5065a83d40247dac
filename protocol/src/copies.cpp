#include "copies.hpp"

#include <algorithm>
#include <array>

#include "prediction.hpp"

namespace orrery::protocol {
namespace {

/// Past this many newcomers, columns take fewer bytes than copies do.
constexpr std::size_t most_copies = 16;
constexpr std::size_t fields_in_mask = 32;

bool have_same_components(const StreamState& state, const ComponentSet& components, Slot slot,
                          Slot model) {
  bool same = true;
  state.each_in_use([&](std::size_t component) {
    const ComponentTable& table = state.table(component);
    const Presence presence = table.presence(slot);
    same = same && (!includes(components, component) ||
                    (presence == table.presence(model) &&
                     (presence == Presence::absent || !table.is_buffer())));
  });
  return same;
}

/// Returns false, and adds nothing, if a field beyond the mask differs.
bool add_copy(const StreamState& state, const ComponentSet& components, Slot slot, Slot model,
              Copies& copies) {
  const std::size_t before = copies.differences.size();
  std::uint32_t differing = 0;
  std::size_t place = 0;
  bool fits = true;
  state.each_in_use([&](std::size_t component) {
    const ComponentTable& table = state.table(component);
    if (table.presence(slot) == Presence::absent || !includes(components, component)) {
      return;
    }
    const Word* models = table.words(model).data();
    for (const Word word : table.words(slot)) {
      if (const Word difference = wrapping_subtract(word, *models++); difference != 0) {
        fits = fits && place < fields_in_mask;
        differing |= std::uint32_t{1} << (place % fields_in_mask);
        copies.differences.push_back(difference);
      }
      ++place;
    }
  });
  if (!fits) {
    copies.differences.resize(before);
    return false;
  }
  copies.slots.push_back(slot);
  copies.ids.push_back(state.id(slot));
  copies.sources.push_back({model, differing});
  return true;
}

}  // namespace

void find_copies(const Turnover& turnover, const StreamState& state, const ComponentSet& components,
                 Copies& copies, Turnover& rest) {
  rest.left = turnover.left;
  rest.destroyed = turnover.destroyed;
  clear_all(rest.entered, rest.ids);
  for (std::span<const Slot> later = turnover.entered; !later.empty();) {
    const Slot slot = later.front();
    later = later.subspan(1);
    // A slot below 0 wraps to one that is vacant.
    const auto serves = [&](int offset) {
      const Slot model = slot + static_cast<Slot>(offset);
      return state.id(model) != 0 &&
             (offset < 0 || std::ranges::find(later, model) == later.end()) &&
             have_same_components(state, components, slot, model) &&
             add_copy(state, components, slot, model, copies);
    };
    if (turnover.entered.size() > most_copies ||
        std::ranges::none_of(std::array{-1, 1, -2, 2, -3, 3, -4, 4}, serves)) {
      rest.entered.push_back(slot);
      rest.ids.push_back(state.id(slot));
    }
  }
}

const Word* copy_model(StreamState& state, Slot slot, Copies::Source source,
                       const Word* differences) {
  if (state.id(source.model) == 0 || source.model == slot) {
    throw ProtocolError("a block copies slot " + std::to_string(source.model) +
                        ", which is vacant");
  }
  std::uint32_t differing = source.differing;
  state.each_in_use([&](std::size_t component) {
    const Presence presence = state.table(component).presence(source.model);
    if (presence == Presence::absent) {
      return;
    }
    ComponentTable& table = state.edit(component);
    if (table.is_buffer()) {
      throw ProtocolError("a block copies an entity that has a buffer");
    }
    table.reach(slot + std::size_t{1});
    ComponentTable::Editor<0> editor(table);
    const Word* models = editor.words(source.model);
    editor.insert(slot, presence, [&](std::size_t field) {
      const bool differs = (std::exchange(differing, differing >> 1) & 1U) != 0;
      return differs ? wrapping_add(models[field], *differences++) : models[field];
    });
  });
  if (differing != 0) {
    throw ProtocolError("a copy differs in a field that its model lacks");
  }
  return differences;
}

}  // namespace orrery::protocol
