// The one meeting place of the tick thread and the I/O threads. Snapshots go one way, and clients'
// view requests the other, and the lock covers only handing them over. An I/O thread that has none
// of the world's clients hears nothing of it.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include <orrery/protocol/messages.hpp>

#include "replication/block_store.hpp"
#include "replication/movers.hpp"
#include "replication/region.hpp"
#include "replication/view_request.hpp"

namespace orrery::server {

inline constexpr unsigned max_io_threads = 16;

using ClientId = std::uint64_t;

constexpr unsigned io_thread_of(ClientId client) { return client % max_io_threads; }

struct SubscribedStream {
  ChannelId channel;
  std::uint8_t tier = 0;
  /// It is of a large area, which may move out of view.
  bool is_large = false;
  /// A guess at the size of its keyframe.
  std::uint32_t expected_bytes = 0;
  RegionIndex region = no_region;
};

/// All that a client is to receive, nearest first. Clients with the same interest share one, and it
/// never changes.
using Subscription = std::vector<SubscribedStream>;

/// The last input that a client's player has taken, and the region that shows the player.
struct PlayerState {
  std::uint64_t input_tick = 0;
  RegionIndex region = no_region;

  bool operator==(const PlayerState&) const = default;
};

/// What the tick thread has decided about one client.
struct SubscriptionUpdate {
  /// Null until the first.
  std::shared_ptr<const Subscription> subscription{};
  std::uint32_t views_serial = 0;
  /// Set while the subscription lacks regions: the last tick at which it had them all.
  std::optional<std::uint64_t> complete_at{};
  PlayerState player{};
  /// A large area has left the views but not yet the subscription, so no such stream may be sent.
  bool withholds_large = false;
  /// Only for a client that wants movers, which gets those nearest to here.
  GroundPoint focus{};
};

using SubscriptionUpdates = std::vector<std::pair<ClientId, SubscriptionUpdate>>;

/// Where the world stands after a snapshot.
struct Progress {
  std::uint64_t tick = 0;
  /// It counts snapshots, from 1. A world that is paused has many of one tick.
  std::uint64_t serial = 0;
  /// When each tier was last brought up to date.
  std::array<std::uint64_t, protocol::tier_count> tier_ticks{};
  protocol::Extent extent{};
  /// How many were encoded for it.
  std::size_t blocks = 0;
};

struct Publication {
  Progress progress;
  /// Null if there are none.
  std::shared_ptr<const BlockStore> blocks;
  SubscriptionUpdates updates;
  /// Null if there are none.
  std::shared_ptr<const MoversByStream> movers{};
};

struct KeyframeRequest {
  ChannelId channel;
  /// One from a later snapshot than this is on its way already.
  std::uint64_t serial = 0;
};

struct Requests {
  /// The latest of each client. None for one that has left.
  std::map<ClientId, std::optional<ViewRequest>> view_requests;
  std::vector<KeyframeRequest> keyframes;
  /// The latest word of each client on whether it wants movers.
  std::map<ClientId, bool> movers;
};

class Feed {
 public:
  static constexpr std::size_t max_backlog = 8;

  using Publications = std::vector<std::shared_ptr<const Publication>>;

  /// Blocks stay in memory while a socket is taking them. Once all sockets together hold this many
  /// bytes, each client's next snapshots get only an even share of it.
  explicit Feed(std::size_t holding_budget = std::size_t{256} << 20)
      : holding_budget_(holding_budget) {}

  // The tick thread.

  /// True if an I/O thread has not taken the last several publications.
  [[nodiscard]] bool backlogged() const;
  Requests take_requests();
  void post(Publication publication);

  // The I/O threads.

  /// Swaps what has been posted for this one with an empty list.
  void take_publications(unsigned thread, Publications& publications);
  ClientId join(unsigned thread, ViewRequest request);
  void ask(ClientId client, ViewRequest request);
  void leave(ClientId client);
  void request_keyframe(const KeyframeRequest& request);
  /// Whether the client's streams are to have their movers encoded, for datagrams.
  void want_movers(ClientId client, bool wanted);

  /// How many bytes of blocks a client may take now.
  [[nodiscard]] std::size_t room() const;
  void hold(std::size_t bytes) { held_.fetch_add(bytes, std::memory_order_relaxed); }
  void release(std::size_t bytes) { held_.fetch_sub(bytes, std::memory_order_relaxed); }

  // Any thread.

  /// Of the last snapshot that was posted.
  [[nodiscard]] Progress progress() const;
  [[nodiscard]] std::size_t clients() const { return clients_; }
  [[nodiscard]] bool has_clients_on(unsigned thread) const { return outlets_[thread].clients != 0; }

 private:
  struct Outlet {
    Publications publications;
    std::atomic<std::size_t> clients{0};
  };

  mutable std::mutex mutex_;
  /// By I/O thread.
  std::array<Outlet, max_io_threads> outlets_;
  Requests requests_;
  Progress progress_;
  std::uint64_t joins_ = 0;

  std::atomic<std::size_t> clients_{0};
  std::size_t holding_budget_;
  std::atomic<std::size_t> held_{0};
};

}  // namespace orrery::server
