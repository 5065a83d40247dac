// Decides which streams each client gets, and keeps that current as views move, seats change and
// regions come and go. A client keeps its old views until the list for its new ones is whole.
#pragma once

#include <map>
#include <unordered_map>

#include "replication/stream_list.hpp"

namespace orrery::server {

/// Only the tick thread uses it. Its arguments must outlive it.
class Subscriptions {
 public:
  /// Once `allowance` streams have been listed for one snapshot, further lists wait for the next,
  /// in turn. A change to who a client is never waits.
  Subscriptions(JobPool& pool, InterestResolver& resolver, RegionGrid& regions,
                Placements& placements, Streams& streams, std::size_t allowance)
      : pool_(&pool),
        resolver_(&resolver),
        regions_(&regions),
        placements_(&placements),
        streams_(&streams),
        allowance_(allowance) {}

  /// Call it after each capture. Returns the updates of the clients for whom something has changed.
  SubscriptionUpdates update(std::map<ClientId, std::optional<ViewRequest>> view_requests,
                             const std::map<ClientId, bool>& mover_requests,
                             std::uint64_t previous_tick);

  [[nodiscard]] bool empty() const { return clients_.empty(); }
  /// Valid until the next update.
  [[nodiscard]] std::vector<EventWatcher> watchers() const;

 private:
  using Lists = std::map<Interest, StreamList>;
  using List = std::optional<Lists::iterator>;

  struct Client {
    ClientId id;
    ViewRequest request{};
    /// Its list, and the views that this is for.
    List current{};
    std::uint32_t served_serial = 0;
    /// The same for the one that it is moving to.
    List next{};
    std::uint32_t next_serial = 0;
    SubscriptionUpdate latest{};

    // As of this update.
    Interest wanted{};
    bool is_content = false;
    /// Its current list has what it may no longer see, or lacks what it now may.
    bool has_new_clearance = false;
    PlayerState player{};
    GroundPoint focus{};
  };

  /// How much of the allowance has gone, and which client goes first next time.
  struct Ration {
    std::size_t spent = 0;
    std::size_t first = 0;
  };

  void take_requests(std::map<ClientId, std::optional<ViewRequest>> view_requests);
  void resolve(Client& client) const;
  /// Calls `visit(client, may_spend)` for each, starting with the first that had to wait last time.
  template <class Visit>
  void take_turns(Ration& ration, Visit visit);
  void start_move(Client& client);
  void divide_tiles(StreamList& list, std::size_t allowance);
  void follow_regions(std::uint64_t previous_tick);
  void follow_large_areas(std::uint64_t previous_tick);
  void work_for(Client& client, bool may_spend);
  void finish_move(Client& client, Lists::iterator next);
  /// Returns whether the client's latest update changed.
  static bool review(Client& client);
  void release(List& list);

  JobPool* pool_;
  InterestResolver* resolver_;
  RegionGrid* regions_;
  Placements* placements_;
  Streams* streams_;
  std::size_t allowance_;
  Lists lists_;
  std::vector<Client> clients_;
  /// Positions in `clients_`.
  std::unordered_map<ClientId, std::size_t> places_;
  Ration finding_;
  Ration listing_;
  std::uint64_t stamp_ = 0;
};

}  // namespace orrery::server
