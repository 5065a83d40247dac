// What a world's tick thread and the network's threads share.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

#include <orrery/protocol/messages.hpp>

#include "base/clock.hpp"
#include "exchange/admin_queue.hpp"
#include "exchange/client_table.hpp"
#include "exchange/match_signals.hpp"
#include "exchange/meters.hpp"
#include "exchange/public_assets.hpp"
#include "exchange/traffic_sampler.hpp"
#include "players/player_queues.hpp"
#include "replication/feed_reader.hpp"

namespace orrery::server {

class Timeline;

/// Of one world's datagram lanes.
struct DatagramCounts {
  /// Those whose lane is in use.
  std::atomic<std::uint64_t> clients{0};
  std::atomic<std::uint64_t> received{0};
  std::atomic<std::uint64_t> sent{0};
  std::atomic<std::uint64_t> bytes_sent{0};
  /// Of those that were sent, as far as clients have reported.
  std::atomic<std::uint64_t> lost{0};
};

struct ServerState {
  // These do not change once another thread knows of it.
  /// What clients and tokens call the world.
  std::string name{};
  protocol::Welcome welcome{};
  PublicAssets assets{};
  /// Null unless a recording is being served.
  Timeline* timeline = nullptr;

  Feed feed;
  PlayerQueues player_queues{};
  AdminQueue admin_queue{};
  ClientTable clients{};
  TrafficSampler traffic{};
  MatchSignals match{};

  FeedReader& reader(unsigned thread) {
    if (!readers[thread]) {
      readers[thread] = std::make_unique<FeedReader>(feed, thread);
    }
    return *readers[thread];
  }

  /// An I/O thread takes in what the tick thread has posted. No event gets ahead of its snapshot.
  void collect(unsigned thread = 0) {
    player_queues.collect(thread);
    reader(thread).collect();
  }

  /// Any thread, if `welcome.durable` is set: everything up to this tick will outlast a crash.
  std::atomic<std::uint64_t> durable_tick{0};
  Meters meters{};
  /// By I/O thread: a call of Network::wake has yet to take effect there.
  std::array<std::atomic<bool>, max_io_threads> wake_posted{};
  /// By I/O thread. Each makes its own, through `reader`.
  std::array<std::unique_ptr<FeedReader>, max_io_threads> readers{};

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
  /// It is closed only to be opened again at once.
  std::atomic<bool> reloading{false};
  std::atomic<TimePoint> last_tick_at{TimePoint{}};
  /// When tick 0 would have been due. Dropping ticks makes it later.
  std::atomic<TimePoint> tick_zero_at{TimePoint{}};

  // Written by the I/O threads.
  std::atomic<std::uint64_t> bytes_sent{0};
  std::atomic<std::uint64_t> resyncs{0};
  DatagramCounts datagrams{};
};

}  // namespace orrery::server
