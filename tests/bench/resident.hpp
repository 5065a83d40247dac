// The memory that the process has in use, once the heap has given back all that it can.
#pragma once

#include <fstream>
#include <stdexcept>
#include <string>

#include <malloc.h>

namespace orrery::bench {

inline double resident_bytes() {
  malloc_trim(0);
  // Unlike the figure in statm, this one is exact.
  std::ifstream memory("/proc/self/smaps_rollup");
  double kibibytes = 0;
  for (std::string word; memory >> word;) {
    if (word == "Anonymous:" && memory >> kibibytes) {
      return kibibytes * 1024;
    }
  }
  throw std::runtime_error("cannot read /proc/self/smaps_rollup");
}

}  // namespace orrery::bench
