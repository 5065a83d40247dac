// The threads that the saved worlds of a process share.
#pragma once

#include "base/blocking_pool.hpp"

namespace orrery::server {

struct SaveThreads {
  explicit SaveThreads(unsigned processors)
      : encoding({.name = "orrery-encode",
                  .threads = processors,
                  .most_threads = processors + 64,
                  .patience = std::chrono::milliseconds(250),
                  .yields = true}) {}

  /// Packs, hashes and compresses copies of worlds.
  BlockingPool encoding;
  /// These mostly wait, and a file system commits syncs that overlap together.
  BlockingPool writing{{.name = "orrery-disk",
                        .threads = 16,
                        .most_threads = 256,
                        .patience = std::chrono::milliseconds(50)}};
};

}  // namespace orrery::server
