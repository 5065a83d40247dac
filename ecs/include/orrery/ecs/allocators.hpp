// Memory for containers inside systems, so that a steady tick never calls the heap:
//
//   std::pmr::vector<Entity> seen(allocators.temp);
#pragma once

#include <memory_resource>

namespace orrery {

/// A system parameter that gives three memory resources, which differ in how long their memory
/// lasts.
struct Allocators {
  /// Memory that is valid until the system's function returns, and only on its thread.
  std::pmr::memory_resource* temp;
  /// Memory that is valid until the tick ends, so a List may carry pointers into it. Any thread may
  /// use it.
  std::pmr::memory_resource* tick;
  /// Memory that is valid until it is freed, or the schedule is destroyed. Any thread may use it.
  std::pmr::memory_resource* persistent;
};

}  // namespace orrery
