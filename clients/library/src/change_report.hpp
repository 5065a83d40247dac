// Works out what a snapshot changed. It copies each entity just before a snapshot first touches it,
// and compares afterwards, so the result does not depend on which streams or blocks brought the
// change.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include <orrery/client/replica.hpp>

#include "records.hpp"

namespace orrery::client::detail {

class ChangeReport {
 public:
  ChangeReport(const protocol::Schema& schema, protocol::MemoryBudget& budget)
      : before_(schema, &budget) {}

  void note(const Records& records, std::uint64_t id, bool destroyed);
  /// Calls back for all that has been noted, and forgets it.
  void deliver(const Records& records, const EntityCallbacks& callbacks);

 private:
  struct Note {
    bool existed;
    bool destroyed;
  };

  void deliver_changes(const Records& records, Record main, protocol::Slot slot,
                       const EntityCallbacks& callbacks) const;

  std::unordered_map<std::uint64_t, protocol::Slot> slots_;
  // By slot.
  std::vector<Note> notes_;
  protocol::StreamState before_;
};

}  // namespace orrery::client::detail
