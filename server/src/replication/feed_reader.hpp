// One I/O thread's end of a world's feed: the snapshot that it has reached, and the blocks that it
// can give its clients. It starts afresh whenever it has had no clients.
#pragma once

#include <unordered_map>
#include <vector>

#include "replication/channel.hpp"
#include "replication/death_log.hpp"
#include "replication/feed.hpp"
#include "replication/player_history.hpp"

namespace orrery::server {

/// Only that thread uses it. The feed must outlive it.
class FeedReader {
 public:
  /// What the reader and a client's SnapshotBuilder both keep up.
  struct Backlog {
    /// The last snapshot after which the client had all that there was.
    std::uint64_t whole_at = 0;
    /// By stream, its latest death when the subscription last changed. Of a stream that it has
    /// lost, the client may hear no later one.
    std::unordered_map<std::uint64_t, DeathLog::Number> last_deaths;
  };

  FeedReader(Feed& feed, unsigned thread) : feed_(&feed), thread_(thread) {}

  /// Takes in what has been posted.
  void collect();
  [[nodiscard]] const Progress& progress() const { return progress_; }
  /// Those of that snapshot, or null.
  [[nodiscard]] const MoversByStream* movers() const { return movers_.get(); }

  ClientId join(ViewRequest request);
  void ask(ClientId client, ViewRequest request) { feed_->ask(client, std::move(request)); }
  void leave(ClientId client);
  // These stay at their addresses until the client leaves.
  [[nodiscard]] const SubscriptionUpdate& update(ClientId client) const {
    return clients_.at(client).update;
  }
  [[nodiscard]] const PlayerHistory& player_history(ClientId client) const {
    return clients_.at(client).player;
  }
  [[nodiscard]] Backlog& backlog(ClientId client) { return clients_.at(client).backlog; }

  /// Call it for a stream of a client's latest subscription before using its index.
  Channel& open(const ChannelId& id);
  [[nodiscard]] const Channel& channel(std::uint32_t index) const { return channels_[index]; }
  [[nodiscard]] const BlockHistory& history() const { return history_; }
  [[nodiscard]] const DeathLog& deaths() const { return deaths_; }
  void request_keyframe(std::uint32_t index);
  /// A number for each channel that has been opened, for the caller's own use.
  [[nodiscard]] std::vector<std::uint32_t>& scratch() { return scratch_; }

 private:
  struct Client {
    SubscriptionUpdate update;
    PlayerHistory player;
    Backlog backlog;
  };

  /// Call it before the deaths of the update's snapshot are logged.
  void take_update(Client& client, const SubscriptionUpdate& update) const;

  Feed* feed_;
  unsigned thread_;
  Feed::Publications publications_;
  Progress progress_;
  std::shared_ptr<const MoversByStream> movers_;
  std::unordered_map<ClientId, Client> clients_;
  BlockHistory history_;
  DeathLog deaths_;
  // By index.
  std::vector<Channel> channels_;
  std::vector<std::uint32_t> scratch_;
};

}  // namespace orrery::server
