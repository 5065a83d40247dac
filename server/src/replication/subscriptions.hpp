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
  Subscriptions(InterestResolver& resolver, RegionGrid& regions, Streams& streams,
                std::size_t allowance)
      : resolver_(&resolver), regions_(&regions), streams_(&streams), allowance_(allowance) {}

  /// Call it after each capture. Returns the updates of the clients for whom something has changed.
  std::vector<std::pair<ClientId, SubscriptionUpdate>> update(
      std::map<ClientId, std::optional<ViewRequest>> view_requests, std::uint64_t previous_tick);

  /// Valid until the next update.
  [[nodiscard]] std::vector<EventWatcher> watchers() const;

 private:
  struct Watch {
    std::shared_ptr<const Subscription> subscription;
    /// Nearest first.
    std::vector<EncodedStream*> encoded_streams;
    std::size_t clients = 0;
    /// Regions have come or gone since it was listed.
    bool outdated = false;
    /// As in SubscriptionUpdate.
    std::optional<std::uint64_t> complete_at;
  };

  using Watches = std::map<Interest, Watch>;

  struct Client {
    ViewRequest request;
    std::optional<Watches::iterator> watch;
    SubscriptionUpdate latest;
  };

  void follow_regions(std::uint64_t previous_tick);
  /// Returns whether the client's latest update changed.
  bool review(ClientId id, Client& client);
  void move(Client& client, Interest interest);
  void release(Client& client);
  void list(const Interest& interest, Watch& watch);

  InterestResolver* resolver_;
  RegionGrid* regions_;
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
