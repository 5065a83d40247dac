// This program replaces operator new with one that counts, on every thread.
#pragma once

#include <cstddef>

namespace orrery::test {

std::size_t allocations_so_far();

template <class Action>
std::size_t allocations_in(Action action) {
  const std::size_t before = allocations_so_far();
  action();
  return allocations_so_far() - before;
}

}  // namespace orrery::test
