// Which of a job pool's workers help a thread with its batches. A server that runs many worlds on
// one pool chooses that for each tick. It changes how long a batch takes, and never its result.
#pragma once

#include <atomic>
#include <cstdint>

namespace orrery::detail {

enum class JobHelp : std::uint8_t {
  usual,
  /// The work is too small to be worth waking a thread.
  none,
  /// A second set of workers. The first thread to ask starts them, so they have its priority.
  background
};

/// From now on this thread's batches go by `help`, which any thread may change at any time. It must
/// last for as long as this thread submits any.
void choose_job_help(const std::atomic<JobHelp>& help);

}  // namespace orrery::detail
