// The threads that the worlds of a process share. Their number does not depend on that of the
// worlds, but only on how many of those are slow or stuck.
#pragma once

#include <memory>

#include "base/blocking_pool.hpp"
#include "persistence/save_threads.hpp"
#include "runtime/tick_scheduler.hpp"

namespace orrery::server {

struct WorldThreads {
  WorldThreads(unsigned processors, bool saves)
      : saving(saves ? std::make_unique<SaveThreads>(processors) : nullptr),
        loading({.name = "orrery-load",
                 .threads = processors + 2,
                 .most_threads = processors + 256,
                 .patience = std::chrono::milliseconds(250)}),
        ticking(processors) {}

  /// Null unless worlds are kept.
  std::unique_ptr<SaveThreads> saving;
  /// They are few, because loading takes the processors from the worlds that are running.
  BlockingPool loading;
  /// They are many, because closing is mostly waiting.
  BlockingPool closing{{.name = "orrery-close",
                        .threads = 16,
                        .most_threads = 1024,
                        .patience = std::chrono::milliseconds(50)}};
  TickScheduler ticking;
};

}  // namespace orrery::server
