// The tick thread's half of replication. For each snapshot it captures what has changed, decides
// who gets which streams, encodes those, and posts the result to the feed.
#pragma once

#include "replication/capture.hpp"
#include "replication/feed.hpp"
#include "replication/options.hpp"
#include "replication/subscriptions.hpp"

namespace orrery::server {

/// The world, the pool and the feed must outlive it.
class Publisher {
 public:
  /// The world must know all its replicated components by now.
  Publisher(World& world, JobPool& pool, Feed& feed, const ReplicationOptions& options = {});
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;
  ~Publisher() = default;

  [[nodiscard]] const protocol::Schema& schema() const { return codec_.schema(); }

  /// Call it between ticks. If an I/O thread is far behind, this snapshot is skipped.
  void publish(std::uint64_t tick);

  /// From the next snapshot on. With no entity, the client has no seat of its own any more.
  void seat(ClientId client, Entity entity) { resolver_.seat(client, entity); }
  /// Valid until the next snapshot.
  [[nodiscard]] std::vector<EventWatcher> watchers() const { return subscriptions_.watchers(); }
  [[nodiscard]] const Grid& grid() const { return regions_.grid(); }

 private:
  Feed* feed_;
  ComponentCodec codec_;
  RegionGrid regions_;
  DirtySlots dirty_slots_;
  Placements placements_;
  Capture capture_;
  Streams streams_;
  InterestResolver resolver_;
  Subscriptions subscriptions_;
  Progress progress_;
};

}  // namespace orrery::server
