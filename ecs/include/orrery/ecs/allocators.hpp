// Memory for containers inside systems, so that a steady tick never calls the heap:
//
//   std::pmr::vector<Entity> seen(allocators.temp);
#pragma once

#include <memory_resource>

namespace orrery {

/// A system parameter.
struct Allocators {
  /// Valid until the system's function returns, and only on its thread.
  std::pmr::memory_resource* temp;
  /// Valid until the tick ends, so a List may carry pointers into it. Any thread may use it.
  std::pmr::memory_resource* tick;
  /// Valid until it is freed, or the schedule is destroyed. Any thread may use it.
  std::pmr::memory_resource* persistent;
};

}  // namespace orrery
