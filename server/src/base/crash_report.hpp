// What the process says as it dies of a fault: whose code was running and in which tick, the stack,
// and how to get back to just before it.
#pragma once

#include <functional>
#include <string>

#include <orrery/ecs/detail/whereabouts.hpp>

namespace orrery {

/// While it lives, it is the context of its thread, and of the workers that help that thread.
class detail::CrashContext {
 public:
  /// The last tick that was completed goes after `advice`, which ends in a command.
  explicit CrashContext(std::string own_advice);

  const std::string advice;
  /// Writes out what is only in memory. It is called last, and is given a few seconds.
  std::function<void()> last_words{};

 private:
  WhereaboutsScope scope_;
};

namespace server {

using detail::CrashContext;

/// From now on a fault is reported on stderr, and then ends the process as it would have. A signal
/// that has a handler already, such as a sanitizer's or a crash uploader's, keeps it.
void report_crashes();

}  // namespace server

}  // namespace orrery
