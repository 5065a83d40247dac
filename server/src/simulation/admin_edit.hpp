// An admin's edit, as an entry carries it: one JSON object, in `Entry::text`. Journals hold these.
//
//   {"create": CHANGES}               {"copy": ID}        {"system": NAME, "enabled": BOOL}
//   {"update": ID, "with": CHANGES}   {"destroy": ID}
//
// docs/admin-api.md describes CHANGES. An edit is checked in full before any of it is applied.
#pragma once

#include <functional>

#include "simulation/entry.hpp"

namespace orrery {
class Schedule;
class World;
}  // namespace orrery

namespace orrery::server {

/// As EntryApplier::apply does, it shows a valid entry to the observer just before applying it.
protocol::Answer apply_edit(const Entry& entry, World& world, Schedule& schedule,
                            const std::function<void(const Entry&)>& observer);

}  // namespace orrery::server
