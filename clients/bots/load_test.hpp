// Runs bots against a server for a while, with a line of progress on stderr each second.
#pragma once

#include <atomic>
#include <span>

#include "report/report.hpp"
#include "run_options.hpp"

namespace orrery::bots {

/// It ends early if `stop` is set, or if no bot is left.
Report run(const RunOptions& run_options, std::span<const Assignment> plan,
           const std::atomic<bool>& stop);

}  // namespace orrery::bots
