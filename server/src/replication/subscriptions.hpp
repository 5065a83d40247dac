// Decides which streams each client gets, and keeps that current as views move, seats change and
// regions come and go. The list is made once for all the clients that have the same interest.
#pragma once

#include <map>

#include "replication/feed.hpp"
#include "replication/interest.hpp"
#include "replication/streams.hpp"

namespace orrery::server {

/// Only the tick thread uses it. Its arguments must outlive it.
class Subscriptions {
 public:
  /// Once `allowance` streams have been listed for one snapshot, further lists wait for the next,
  /// in turn. A change to who a client is never waits.
  Subscriptions(Usher& usher, Atlas& atlas, Streams& streams, std::size_t allowance)
      : usher_(&usher), atlas_(&atlas), streams_(&streams), allowance_(allowance) {}

  /// Call it after each capture. Returns the verdicts that have changed.
  std::vector<std::pair<ClientId, Verdict>> update(std::map<ClientId, std::optional<Wish>> wishes,
                                                   std::uint64_t previous_tick);

  /// Valid until the next update.
  [[nodiscard]] std::vector<Onlooker> onlookers() const;

 private:
  struct Watch {
    std::shared_ptr<const Subscription> subscription;
    /// Nearest first.
    std::vector<Edition*> editions;
    std::size_t clients = 0;
    /// Regions have come or gone since it was listed.
    bool outdated = false;
    /// As in Verdict.
    std::optional<std::uint64_t> complete_at;
  };

  using Watches = std::map<Interest, Watch>;

  struct Client {
    Wish wish;
    std::optional<Watches::iterator> watch;
    Verdict verdict;
  };

  void follow_atlas(std::uint64_t previous_tick);
  /// Returns whether the verdict changed.
  bool review(ClientId id, Client& client);
  void move(Client& client, Interest interest);
  void release(Client& client);
  void list(const Interest& interest, Watch& watch);

  Usher* usher_;
  Atlas* atlas_;
  Streams* streams_;
  std::size_t allowance_;
  /// This update's new regions, sorted.
  std::vector<const Region*> added_;
  Watches watches_;
  std::map<ClientId, Client> clients_;
  std::size_t listed_ = 0;
  /// The first client that had to wait. It goes first next time.
  std::optional<ClientId> waiting_;
};

}  // namespace orrery::server
