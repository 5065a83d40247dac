// What a world's tick thread and the I/O thread share.
#pragma once

#include <atomic>
#include <cstdint>

#include <orrery/protocol/messages.hpp>

#include "base/clock.hpp"
#include "exchange/admin_queue.hpp"
#include "exchange/meters.hpp"
#include "players/player_queues.hpp"
#include "replication/feed.hpp"

namespace orrery::server {

class Timeline;

struct ServerState {
  // These do not change once the I/O thread runs.
  /// What clients and tokens call the world.
  std::string name{};
  protocol::Welcome welcome{};
  /// Null unless a recording is being served.
  Timeline* timeline = nullptr;

  Feed feed;
  PlayerQueues player_queues{};
  AdminQueue admin_queue{};

  /// The I/O thread takes in what the tick thread has posted. No event gets ahead of its snapshot.
  void collect() {
    player_queues.collect();
    feed.collect();
  }

  /// Any thread, if `welcome.durable` is set: everything up to this tick will outlast a crash.
  std::atomic<std::uint64_t> durable_tick{0};
  Meters meters{};
  /// A call of Network::wake has yet to take effect.
  std::atomic<bool> wake_posted{false};

  // Written by the tick thread.
  std::atomic<std::uint64_t> tick{0};
  /// The first tick for which input can still come in time.
  std::atomic<std::uint64_t> next_input_tick{0};
  std::atomic<std::uint64_t> entities{0};
  std::atomic<std::uint64_t> players{0};
  std::atomic<std::uint64_t> dropped_ticks{0};
  std::atomic<bool> paused{false};
  /// Nothing more will be posted.
  std::atomic<bool> closed{false};
  std::atomic<TimePoint> last_tick_at{TimePoint{}};
  /// When tick 0 would have been due. Dropping ticks makes it later.
  std::atomic<TimePoint> tick_zero_at{TimePoint{}};

  // Written by the I/O thread.
  std::atomic<std::uint64_t> bytes_sent{0};
  std::atomic<std::uint64_t> resyncs{0};
};

}  // namespace orrery::server
