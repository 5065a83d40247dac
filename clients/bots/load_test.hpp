// Runs bots against a server for a while, with a line of progress on stderr each second.
#pragma once

#include <atomic>
#include <span>

#include "orders.hpp"
#include "report/report.hpp"

namespace orrery::bots {

/// It ends early if `stop` is set, or if no bot is left.
Report run(const Orders& orders, std::span<const Assignment> plan, const std::atomic<bool>& stop);

}  // namespace orrery::bots
