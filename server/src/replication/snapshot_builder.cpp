#include "replication/snapshot_builder.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace orrery::server {

SnapshotBuilder::SnapshotBuilder(Feed& feed, ViewRequest request)
    : feed_(&feed),
      request_(std::move(request)),
      id_(feed.join(request_)),
      update_(&feed.update(id_)) {}

void SnapshotBuilder::set_views(std::uint32_t serial, std::vector<ResolvedView> views) {
  request_.serial = serial;
  request_.views = std::move(views);
  feed_->ask(id_, request_);
}

void SnapshotBuilder::resync(std::span<const std::uint64_t> streams) {
  resync_all_ |= streams.empty();
  const auto id_of = [](const Cursor& cursor) { return cursor.channel->id(); };
  for (const std::uint64_t stream : streams) {
    const auto found = std::ranges::lower_bound(cursors_, stream, {}, id_of);
    if (found != cursors_.end() && id_of(*found) == stream) {
      found->tick.reset();
    }
  }
}

void SnapshotBuilder::resubscribe(std::vector<std::uint64_t>& dropped) {
  const std::vector<Cursor> old = std::exchange(cursors_, {});
  auto next = old.begin();
  const auto drop_below = [&](std::uint64_t id) {
    for (; next != old.end() && next->channel->id() < id; ++next) {
      if (next->known) {
        dropped.push_back(next->channel->id());
      }
    }
  };
  cursors_.reserve(update_->subscription->channels.size());
  for (const std::shared_ptr<Channel>& channel : update_->subscription->channels) {
    drop_below(channel->id());
    if (next != old.end() && next->channel == channel.get()) {
      cursors_.push_back(*next++);
    } else {
      const std::uint64_t before = std::max<std::uint64_t>(feed_->progress().tick, 1) - 1;
      cursors_.push_back({channel.get(), std::nullopt, tick_ ? horizon_ : before, false});
    }
  }
  drop_below(UINT64_MAX);
  subscription_ = update_->subscription;
}

protocol::Snapshot SnapshotBuilder::take(std::size_t budget, BlockBatch& batch) {
  const Progress& progress = feed_->progress();
  protocol::Snapshot snapshot{.tick = progress.tick,
                              .lag = progress.tick - update_->complete_at.value_or(progress.tick),
                              .views_serial = update_->views_serial,
                              .input_tick = update_->input_tick};
  awaited_.clear();
  if (subscription_ != update_->subscription) {
    resubscribe(snapshot.dropped);
  }
  if (std::exchange(resync_all_, false)) {
    std::ranges::for_each(cursors_, [](Cursor& cursor) { cursor.tick.reset(); });
  }

  // It asks for no more keyframes than it could soon send, nor for so many that others must wait.
  const std::size_t most_awaited = std::min(4 * budget, std::size_t{1} << 20);
  std::size_t awaited = 0;
  constexpr std::size_t most_prefetched = 32;
  for (const Cursor& cursor : cursors_ | std::views::take(most_prefetched)) {
    protocol::prefetch_lines(std::span(cursor.channel, 1), 2);
  }
  serve_in_turn(batch);
  bool short_of_budget = false;
  for (const std::uint32_t index : subscription_->nearest_first) {
    Cursor& cursor = cursors_[index];
    wants_too_much_ |= cursor.channel->too_large();
    if (cursor.behind() && batch.bytes >= budget) {
      short_of_budget = true;
    } else if (cursor.behind()) {
      serve(cursor, batch);
      awaited += cursor.behind() && awaited < most_awaited ? await(*cursor.channel) : 0;
    }
    if (!cursor.behind()) {
      cursor.current_at = standing_of(*cursor.channel);
    } else if (cursor.current_at == progress.tick && progress.tick != 0) {
      // A paused world repeats its tick, and the client must still learn that something is missing.
      --cursor.current_at;
    }
    snapshot.lag = std::max(snapshot.lag, progress.tick - cursor.current_at);
  }
  turn_credit_ = short_of_budget ? turn_credit_ + static_cast<std::ptrdiff_t>(batch.bytes / 4) : 0;
  tick_ = progress.tick;
  serial_ = progress.serial;
  horizon_ = progress.tick - snapshot.lag;
  snapshot.blocks = static_cast<std::uint32_t>(batch.blocks.size());
  return snapshot;
}

void SnapshotBuilder::serve_in_turn(BlockBatch& batch) {
  std::size_t awaited = 0;
  for (std::size_t step = 0, turn = turn_;
       step < cursors_.size() && std::cmp_less(batch.bytes + awaited, turn_credit_); ++step) {
    turn %= cursors_.size();
    Cursor& cursor = cursors_[subscription_->nearest_first[turn++]];
    if (cursor.behind()) {
      serve(cursor, batch);
    }
    awaited += cursor.behind() ? await(*cursor.channel) : 0;
    turn_ = awaited == 0 ? turn : turn_;
  }
  turn_credit_ -= static_cast<std::ptrdiff_t>(batch.bytes);
}

std::uint64_t SnapshotBuilder::standing_of(const Channel& channel) const {
  return std::max(feed_->progress().tier_ticks[channel.tier()], channel.head().value_or(0));
}

void SnapshotBuilder::serve(Cursor& cursor, BlockBatch& batch) const {
  // A slow stream that is new to the client may be older than its horizon, and revive the dead.
  if (tick_ && standing_of(*cursor.channel) < cursor.current_at) {
    return;
  }
  if (cursor.channel->add_since(cursor.tick, batch)) {
    cursor.tick = cursor.channel->head();
    cursor.known = true;
  }
}

std::size_t SnapshotBuilder::await(Channel& channel) {
  feed_->request_keyframe(channel);
  awaited_.push_back(&channel);
  return channel.keyframe_bytes();
}

void SnapshotBuilder::wait() {
  for (Channel* channel : awaited_) {
    feed_->request_keyframe(*channel);
  }
}

}  // namespace orrery::server
