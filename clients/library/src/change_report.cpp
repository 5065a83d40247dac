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
      deliver_changes({records, now}, slot, callbacks);
    }
    before_.remove(slot);
  }
  notes_.clear();
  slots_.clear();
}

void ChangeReport::deliver_changes(EntityView entity, protocol::Slot slot,
                                   const EntityCallbacks& callbacks) const {
  for (std::size_t component = 0; component < before_.schema().size(); ++component) {
    const protocol::ComponentTable& table = before_.table(component);
    const bool had = table.presence(slot) != Presence::absent;
    if (had != entity.has(component) ||
        (table.presence(slot) == Presence::enabled) != entity.enabled(component) ||
        (had && !std::ranges::equal(table.words(slot), entity.words(component)))) {
      callbacks.changed(entity, component);
    }
  }
}

}  // namespace orrery::client::detail
