// The server's wall clock. Logic takes the time as an argument, so that tests can make it up.
#pragma once

#include <chrono>

namespace orrery::server {

using Clock = std::chrono::steady_clock;
using TimePoint = Clock::time_point;

}  // namespace orrery::server
