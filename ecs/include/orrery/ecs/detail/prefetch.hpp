// Asks the processor to start fetching memory. It never faults, whatever the address.
#pragma once

namespace orrery::detail {

inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  // Without this, GCC finds that a function that only prefetches has no effect, and drops its
  // calls.
  asm volatile("");
}

}  // namespace orrery::detail
