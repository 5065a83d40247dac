// A watched region at one rate: its quantised state as clients last heard it. It is compared with
// the world once, and the differences are encoded once for each format that a client has chosen.
#pragma once

#include <list>

#include "replication/block_store.hpp"
#include "replication/movers.hpp"
#include "replication/sampler.hpp"

namespace orrery::server {

/// A stream in one format.
struct EncodedStream {
  ChannelId channel;
  RegionIndex region = 0;
  std::uint8_t tier = 0;
  protocol::BlockFormat format;
  /// The tick of its last block. None until its first keyframe, and so long it has no deltas.
  std::optional<std::uint64_t> tick{};
  /// As in EncodedBlock.
  std::uint64_t version = 0;
  BlockLink last_delta{};
  bool keyframe_wanted = false;
  /// One of its blocks did not fit a frame. It has no more, and its watchers are being sent away.
  bool too_large = false;
  /// The snapshot that had its last keyframe.
  std::uint64_t keyframe_serial = 0;
  /// How many subscriptions have it.
  std::size_t watchers = 0;
  /// Those of them that want its movers too.
  std::size_t mover_watchers = 0;
  /// It is listed among those to be freed, though it may have been watched again since.
  bool abandoned = false;
  /// For Subscriptions to mark it.
  std::uint64_t stamp = 0;
};

/// One thread uses it at a time. The schema must outlive it.
class Stream {
 public:
  /// What it is given for one snapshot.
  struct Turn {
    const Region& region;
    DirtyList dirty_slots;
    std::uint64_t tick;
    /// When its tier was last due, which is `tick` if it is due now.
    std::uint64_t tier_tick;
    bool due;
    Sampler& sampler;
    BlockStore& store;
    unsigned lane;
    const Grid& grid;
    MoversByStream& movers;
  };

  explicit Stream(const protocol::Schema& schema) : state_(schema) {}

  /// It is opened, by reading the whole region, for its first keyframe.
  [[nodiscard]] bool is_open() const { return opened_at_.has_value(); }
  /// It has changes that wait for its tier to be due.
  [[nodiscard]] bool is_behind() const { return !marks_.empty(); }
  /// It needs its next turn even if nothing changes.
  [[nodiscard]] bool has_movers() const { return movers_ && movers_->has_movers(); }
  [[nodiscard]] std::list<EncodedStream>& encoded_streams() { return encoded_streams_; }

  // Two steps, some time apart, that fetch what `publish` will read.
  void prefetch_tables() const {
    state_.prefetch_tables();
    protocol::prefetch_lines(std::span(&encoded_streams_.front(), 1), 2);
  }
  void prefetch_slots(const Region& region, DirtyList dirty_slots) const;

  /// Call it for each snapshot in which it has dirty slots, is behind, or is wanted for a keyframe.
  void publish(const Turn& turn);

 private:
  void open(const Turn& turn);
  void post_deltas(const Turn& turn);
  void post_keyframes(const Turn& turn);
  /// Call it before the state is brought up to date.
  void start_or_stop_movers();
  void post_movers(const Turn& turn);

  protocol::StreamState state_;
  std::optional<std::uint64_t> opened_at_;
  /// Those of the snapshots since its tier was last due.
  SlotMarks marks_;
  std::list<EncodedStream> encoded_streams_;
  /// Null unless a watcher wants them.
  std::unique_ptr<MoverEncoder> movers_;
};

}  // namespace orrery::server
