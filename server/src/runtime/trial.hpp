// A new program's side of a trial: it opens copies of a running server's worlds as it would open
// the real ones, and runs a few ticks of each. It listens on no port, and writes no file.
#pragma once

#include <string_view>

#include "runtime/serve.hpp"

namespace orrery::server {

/// It makes `run --watch` a trial, and names the data directory of the copies.
inline constexpr const char* trial_variable = "ORRERY_TRIAL";
/// This starts the trial's last line of output. The reason for a failure follows, or else nothing.
inline constexpr std::string_view verdict_mark = "the trial's verdict: ";

/// Prints the verdict. `options.save.directory` has the copies.
void run_trial(const Application& application, const RunOptions& options);

}  // namespace orrery::server
