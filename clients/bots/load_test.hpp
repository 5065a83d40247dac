// Runs bots against a server for a while, with a line of progress on stderr each second.
#pragma once

#include <atomic>

#include <orrery/client/address.hpp>

#include "report.hpp"
#include "squad.hpp"

namespace orrery::bots {

struct LoadTest {
  client::Address address;
  unsigned count = 0;
  double seconds = 0;
  unsigned threads = 1;
  Orders orders{};
};

/// It ends early if `stop` is set, or if no bot is left.
Report run(const LoadTest& test, const std::atomic<bool>& stop);

}  // namespace orrery::bots
