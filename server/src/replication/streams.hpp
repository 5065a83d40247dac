// The streams that clients watch. Nothing else is copied from the world or encoded.
//
// Keyframes cost far more than deltas, so each snapshot has an allowance for them. However many
// clients join, and however much they ask for, the tick pays a bounded price and they wait.
#pragma once

#include <array>
#include <deque>
#include <unordered_map>

#include <orrery/ecs/job_pool.hpp>
#include <orrery/protocol/view.hpp>

#include "replication/options.hpp"
#include "replication/stream.hpp"

namespace orrery::server {

/// Only the tick thread uses it. Its arguments must outlive it.
class Streams {
 public:
  /// Past this many formats of one stream, a client that chose components gets them all.
  static constexpr std::size_t max_encoded_streams = 6;

  Streams(const World& world, JobPool& pool, const ComponentCodec& codec, DirtySlots& dirty_slots,
          const ReplicationOptions& options);

  /// Adds a watcher. An encoded stream that has none at the next `publish` is removed.
  EncodedStream& watch(Region& region, std::uint8_t tier, const protocol::BlockFormat& format);
  void unwatch(EncodedStream& encoded);

  /// Queues a keyframe that a client is waiting for.
  void request_keyframe(std::uint64_t encoded) { requests_.push_back(encoded); }
  /// Has a keyframe made that a client will need. Returns false once this snapshot has enough.
  bool offer_keyframe(EncodedStream& encoded);

  /// Encodes, in parallel, the streams of the tiers below `due_tiers`, and keyframes of any.
  std::vector<PostedBlock> publish(std::uint64_t tick, std::size_t due_tiers);

 private:
  struct Watched {
    Region* region;
    std::array<std::unique_ptr<Stream>, protocol::tier_count> tiers{};
  };

  void grant_keyframe(EncodedStream& encoded);
  void remove_unwatched();
  void prefetch(std::size_t index, std::size_t end) const;

  JobPool* pool_;
  const protocol::Schema* schema_;
  DirtySlots* dirty_slots_;
  std::size_t allowance_;
  std::size_t spent_ = 0;
  std::deque<std::uint64_t> requests_;

  std::vector<Watched> watched_;
  /// Positions in `watched_`.
  std::unordered_map<const Region*, std::size_t> places_;
  std::unordered_map<std::uint64_t, EncodedStream*> encoded_streams_;
  std::uint64_t next_id_ = 1;
  /// Encoded streams that have lost their last watcher.
  std::vector<std::uint64_t> abandoned_;

  // By lane.
  std::vector<Sampler> samplers_;
  std::vector<std::vector<PostedBlock>> posts_;
};

}  // namespace orrery::server
