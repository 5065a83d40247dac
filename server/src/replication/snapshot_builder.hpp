// Where one client stands in each of its streams, and which blocks it gets next.
//
// It skips rather than queues: what does not fit a snapshot's budget is not remembered, and a
// stream that is served later goes straight to its newest state. The nearest streams come first.
// While the budget is short, a quarter of it goes to all the streams in turn, so that none is
// starved.
#pragma once

#include <vector>

#include "replication/feed_reader.hpp"

namespace orrery::server {

/// Only the reader's thread uses it. It is a client of the reader, which must outlive it.
class SnapshotBuilder {
 public:
  SnapshotBuilder(FeedReader& feed, ViewRequest request);
  SnapshotBuilder(const SnapshotBuilder&) = delete;
  SnapshotBuilder& operator=(const SnapshotBuilder&) = delete;
  ~SnapshotBuilder() { feed_->leave(id_); }

  void set_views(std::uint32_t serial, std::vector<ResolvedView> views);
  /// The client has lost these streams, or all of them if none is named.
  void resync(std::span<const std::uint64_t> streams);

  [[nodiscard]] ClientId id() const { return id_; }
  /// There is a snapshot that it has not had.
  [[nodiscard]] bool has_news() const {
    return update_->subscription && serial_ != feed_->progress().serial;
  }

  /// Fills an empty batch until it passes the budget, and returns their header, but for `echo`.
  protocol::Snapshot take(std::size_t budget, BlockBatch& batch);
  /// `take` has met a stream that is too large to send, and what it gave is not to be used.
  [[nodiscard]] bool wants_too_much() const { return wants_too_much_; }
  /// Call it instead while there is no budget. It keeps the keyframes that it waits for fresh.
  void wait();

 private:
  struct Cursor {
    /// That of the last block that the client was given. None if it needs a keyframe.
    std::optional<std::uint64_t> version;
    /// The last snapshot after which the client had all that there was.
    std::uint64_t current_at;
    std::uint32_t channel;
    std::uint8_t tier;
    bool is_large;
    /// The client may hold the stream, and must be told to drop it.
    bool known;
    /// The client has been told that it keeps up with its tier.
    bool timed = false;
  };

  [[nodiscard]] bool is_behind(const Cursor& cursor) const {
    return cursor.version != feed_->channel(cursor.channel).version();
  }
  void forget_lost();
  void resubscribe(std::vector<std::uint64_t>& dropped);
  void serve_in_turn(BlockBatch& batch);
  /// Brings the stream up to date, unless it cannot be sent yet.
  void serve(Cursor& cursor, BlockBatch& batch);
  /// Lists those up to `latest` that the client has not had in a delta.
  void add_deaths(const Cursor& cursor, DeathLog::Number latest);
  /// The tick at which the stream was last compared with the world.
  [[nodiscard]] std::uint64_t standing_of(const Cursor& cursor) const;
  /// Returns about how large the keyframe will be.
  std::size_t await(std::size_t place);
  /// Tells the client which streams stand later than the snapshot's horizon.
  void add_timing(protocol::Snapshot& snapshot, bool short_of_budget);
  /// Moves `input_tick_` on to the last input that the client's copy of its player includes.
  void confirm_input();
  /// The tick at which the client has the region. Nothing if it has yet to catch up.
  [[nodiscard]] std::optional<std::uint64_t> shown_at(RegionIndex region) const;

  FeedReader* feed_;
  ViewRequest request_;
  ClientId id_;
  const SubscriptionUpdate* update_;
  const PlayerHistory* player_;
  FeedReader::Backlog* backlog_;
  std::shared_ptr<const Subscription> subscription_;
  /// One for each of the subscription's streams.
  std::vector<Cursor> cursors_;
  std::vector<std::uint32_t> awaited_;
  /// Of the last snapshot that it had.
  std::optional<std::uint64_t> tick_;
  std::optional<std::uint64_t> serial_;
  std::uint64_t horizon_ = 0;
  std::uint64_t input_tick_ = 0;
  /// How many cursors are `timed`.
  std::size_t timed_ = 0;
  /// Streams that the client has asked for anew.
  std::vector<std::uint64_t> lost_;
  /// For the snapshot that is being made.
  std::vector<std::uint64_t> missed_deaths_;
  bool resync_all_ = false;
  bool wants_too_much_ = false;

  /// Whose turn it is, as a position in the order of nearness.
  std::size_t turn_ = 0;
  /// The bytes that are owed to taking turns.
  std::ptrdiff_t turn_credit_ = 0;
};

}  // namespace orrery::server
