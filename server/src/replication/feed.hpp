// The one meeting place of the tick thread and the I/O thread. Snapshots go one way, and clients'
// view requests the other, and the lock covers only handing them over.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <unordered_map>

#include <orrery/protocol/messages.hpp>

#include "replication/channel.hpp"
#include "replication/view_request.hpp"

namespace orrery::server {

using ClientId = std::uint64_t;

/// What the tick thread has decided about one client.
struct SubscriptionUpdate {
  /// Null until the first.
  std::shared_ptr<const Subscription> subscription{};
  std::uint32_t views_serial = 0;
  /// Set while the subscription lacks regions: the last tick at which it had them all.
  std::optional<std::uint64_t> complete_at{};
  /// That of its player.
  std::uint64_t input_tick = 0;

  bool operator==(const SubscriptionUpdate&) const = default;
};

/// Where the world stands after a snapshot.
struct Progress {
  std::uint64_t tick = 0;
  /// It counts snapshots. A world that is paused has many of one tick.
  std::uint64_t serial = 0;
  /// When each tier was last brought up to date.
  std::array<std::uint64_t, protocol::tier_count> tier_ticks{};
  protocol::Extent extent{};
  /// How many were encoded for it.
  std::size_t blocks = 0;
};

struct Publication {
  Progress progress;
  std::vector<PostedBlock> posts;
  std::vector<std::pair<ClientId, SubscriptionUpdate>> updates;
};

struct Requests {
  /// The latest of each client. None for one that has left.
  std::map<ClientId, std::optional<ViewRequest>> view_requests;
  std::vector<std::uint64_t> keyframes;
};

class Feed {
 public:
  static constexpr std::size_t max_backlog = 8;

  /// Blocks stay in memory while a socket is taking them. Once all sockets together hold this many
  /// bytes, each client's next snapshots get only an even share of it.
  explicit Feed(std::size_t holding_budget = std::size_t{256} << 20)
      : holding_budget_(holding_budget) {}

  // The tick thread.

  /// True if the I/O thread has not collected the last several publications.
  [[nodiscard]] bool backlogged();
  Requests take_requests();
  void post(Publication publication);

  // The I/O thread.

  /// Takes in what has been posted.
  void collect();
  [[nodiscard]] const Progress& progress() const { return progress_; }

  ClientId join(ViewRequest request);
  void ask(ClientId client, ViewRequest request);
  void leave(ClientId client);
  /// It stays at this address until the client leaves.
  [[nodiscard]] const SubscriptionUpdate& update(ClientId client) const {
    return updates_.at(client);
  }
  void request_keyframe(Channel& channel);

  /// How many bytes of blocks a client may take now.
  [[nodiscard]] std::size_t room() const;
  void hold(std::size_t bytes) { held_ += bytes; }
  void release(std::size_t bytes) { held_ -= bytes; }

  /// Any thread.
  [[nodiscard]] std::size_t clients() const { return clients_; }

 private:
  std::mutex mutex_;
  std::vector<Publication> publications_;
  Requests requests_;

  std::atomic<std::size_t> clients_{0};

  // Only the I/O thread uses the rest.
  Progress progress_;
  std::unordered_map<ClientId, SubscriptionUpdate> updates_;
  ClientId next_client_ = 1;
  std::size_t holding_budget_;
  std::size_t held_ = 0;
};

}  // namespace orrery::server
