// What the tick thread and the I/O thread share.
#pragma once

#include <atomic>
#include <cstdint>

#include <orrery/protocol/messages.hpp>

#include "clock.hpp"
#include "replication/feed.hpp"

namespace orrery::server {

struct ServerState {
  /// It does not change once the I/O thread runs.
  protocol::Welcome welcome{};
  Feed feed;

  // Written by the tick thread.
  std::atomic<std::uint64_t> tick{0};
  std::atomic<std::uint64_t> entities{0};
  std::atomic<std::uint64_t> dropped_ticks{0};
  std::atomic<TimePoint> last_tick_at{TimePoint{}};
  /// When tick 0 would have been due. Dropping ticks makes it later.
  std::atomic<TimePoint> tick_zero_at{TimePoint{}};

  // Written by the I/O thread.
  std::atomic<std::uint64_t> bytes_sent{0};
};

}  // namespace orrery::server
