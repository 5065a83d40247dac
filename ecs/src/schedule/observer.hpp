// Works out a reactive system's lists. The log and the versions only say where to look: the answer
// is the difference between the world and the shadow, so it is the same if everything is looked at.
#pragma once

#include <orrery/ecs/detail/change_tracker.hpp>
#include <orrery/ecs/detail/system.hpp>

#include "storage/schedule_memory.hpp"

namespace orrery::detail {

class Observer {
 public:
  Observer(Storage& storage, ComponentId component, Shadow& shadow);

  /// Makes the lists, and makes the shadow equal to the world.
  void refresh();

  [[nodiscard]] ComponentId component() const { return component_; }
  [[nodiscard]] const ObservedChanges& changes() const { return changes_; }

 private:
  void look_at(std::uint32_t index);
  /// Stores `packed_`, and returns true if that differs from what was there.
  bool remember(std::uint32_t index);

  Storage* storage_;
  ComponentId component_;
  Shadow* shadow_;
  ChangeTracker tracker_;
  ObservedChanges changes_;
  std::string packed_;
};

}  // namespace orrery::detail
