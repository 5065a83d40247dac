#include "change_report.hpp"

#include <algorithm>

namespace orrery::client::detail {

using protocol::Part;
using protocol::Presence;

void ChangeReport::note(const Records& records, std::uint64_t id, bool destroyed) {
  const auto [found, first] = slots_.try_emplace(id, static_cast<protocol::Slot>(notes_.size()));
  const protocol::Slot slot = found->second;
  if (first) {
    before_.enter(slot, id);
    notes_.push_back({records.find(id, Part::main).stream != nullptr, false});
    for (const Part part : {Part::main, Part::team, Part::owner}) {
      if (const Record record = records.find(id, part); record.stream != nullptr) {
        copy_components(record, before_, slot);
      }
    }
  }
  notes_[slot].destroyed |= destroyed;
}

void ChangeReport::deliver(const Records& records, const EntityCallbacks& callbacks) {
  const auto call = [](const auto& event, auto subject) {
    if (event) {
      event(subject);
    }
  };
  for (protocol::Slot slot = 0; slot < notes_.size(); ++slot) {
    const std::uint64_t id = before_.id(slot);
    const Record now = records.find(id, Part::main);
    if (now.stream == nullptr && notes_[slot].existed) {
      call(notes_[slot].destroyed ? callbacks.destroyed : callbacks.left, id);
    } else if (now.stream != nullptr && !notes_[slot].existed) {
      call(callbacks.entered, EntityView(records, now));
    } else if (now.stream != nullptr && callbacks.changed) {
      deliver_changes(records, now, slot, callbacks);
    }
    before_.remove(slot);
  }
  notes_.clear();
  slots_.clear();
}

void ChangeReport::deliver_changes(const Records& records, Record main, protocol::Slot slot,
                                   const EntityCallbacks& callbacks) const {
  for (std::size_t component = 0; component < before_.schema().size(); ++component) {
    const protocol::ComponentTable& old = before_.table(component);
    const Part part = before_.schema()[component].part;
    const Record now = part == Part::main ? main : records.find(before_.id(slot), part);
    const protocol::ComponentTable* table =
        now.stream != nullptr ? &now.stream->state.table(component) : nullptr;
    const Presence presence = table != nullptr ? table->presence(now.slot) : Presence::absent;
    if (presence != old.presence(slot) ||
        (presence != Presence::absent &&
         !std::ranges::equal(old.words(slot), table->words(now.slot)))) {
      callbacks.changed({records, main}, records.numbering().own_component(component));
    }
  }
}

}  // namespace orrery::client::detail
