// The streams that clients watch. Nothing else is copied from the world or encoded, and a stream in
// which nothing happens is not looked at.
//
// Keyframes cost far more than deltas, so each snapshot has an allowance for them. However many
// clients join, and however much they ask for, the tick pays a bounded price and they wait.
#pragma once

#include <array>
#include <deque>

#include "replication/feed.hpp"
#include "replication/options.hpp"
#include "replication/region_grid.hpp"
#include "replication/stream.hpp"

namespace orrery::server {

/// Only the tick thread uses it. Its arguments must outlive it.
class Streams {
 public:
  /// Past this many formats of one stream, a client that chose components gets them all.
  static constexpr std::size_t max_encoded_streams = 6;

  Streams(const World& world, JobPool& pool, const ComponentCodec& codec, RegionGrid& regions,
          DirtySlots& dirty_slots, const ReplicationOptions& options);

  /// Adds a watcher. An encoded stream that has none is removed at one of the next snapshots.
  EncodedStream& watch(RegionIndex region, std::uint8_t tier, const protocol::BlockFormat& format,
                       bool wants_movers);
  void unwatch(EncodedStream& encoded, bool wanted_movers);

  [[nodiscard]] bool empty() const { return free_channels_.size() == encoded_streams_.size(); }

  /// Queues a keyframe that a client is waiting for.
  void request_keyframe(const KeyframeRequest& request) { requests_.push_back(request); }
  /// Has a keyframe made that a client will need. Returns false once this snapshot has enough.
  bool offer_keyframe(EncodedStream& encoded);
  /// Has one made, whatever this snapshot has already.
  void force_keyframe(EncodedStream& encoded);

  /// Encodes, in parallel, the streams of the tiers below `due_tiers`, and keyframes of any.
  std::shared_ptr<const BlockStore> publish(const Progress& progress, std::size_t due_tiers);
  /// Those that the last `publish` has encoded, or null.
  std::shared_ptr<const MoversByStream> take_movers();

 private:
  using Tiers = std::array<std::unique_ptr<Stream>, protocol::tier_count>;

  /// A region that a shard has to visit, and its dirty slots in the lane's `sorted`.
  struct Visit {
    RegionIndex region;
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };

  struct alignas(64) Lane {
    Sampler sampler;
    std::vector<Visit> visits{};
    /// By a region's place in its shard: one more than its place in `visits`. All are 0 between
    /// shards.
    std::vector<std::uint32_t> visit_of{};
    std::vector<const DirtySlot*> sorted{};
    MoversByStream movers{};

    [[nodiscard]] DirtyList dirty_slots(const Visit& visit) const {
      return std::span(sorted).subspan(visit.first, visit.end - visit.first);
    }
  };

  struct alignas(64) Shard {
    /// Regions to visit even if they have no dirty slots. One may be here twice.
    std::vector<RegionIndex> waiting;
  };

  void grant_keyframe(EncodedStream& encoded);
  void grant_requests();
  void remove_unwatched();
  void remove(const EncodedStream& encoded);
  void plan_visits(std::size_t shard, Lane& lane);
  void prefetch(const Lane& lane, std::size_t visit) const;
  void publish_shard(std::size_t shard, unsigned lane, const Progress& progress,
                     std::size_t due_tiers, BlockStore& store);

  JobPool* pool_;
  const protocol::Schema* schema_;
  RegionGrid* regions_;
  DirtySlots* dirty_slots_;
  std::size_t allowance_;
  std::size_t spent_ = 0;
  std::deque<KeyframeRequest> requests_;

  /// By region.
  std::vector<Tiers> streams_;
  /// By the index of their channels, with null for one that is free.
  std::vector<EncodedStream*> encoded_streams_;
  std::vector<std::uint32_t> free_channels_;
  std::uint64_t next_id_ = 1;
  /// Channels whose streams have lost their last watcher, each at most once.
  std::vector<std::uint32_t> abandoned_;

  std::array<Shard, shard_count> shards_;
  std::vector<Lane> lanes_;
  std::size_t last_bytes_ = 0;
};

}  // namespace orrery::server
