#include "replication/follower.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace orrery::server {

Follower::Follower(Feed& feed, Wish wish)
    : feed_(&feed), wish_(std::move(wish)), id_(feed.join(wish_)), verdict_(&feed.verdict(id_)) {}

void Follower::set_views(std::uint32_t serial, std::vector<Lens> views) {
  wish_.serial = serial;
  wish_.views = std::move(views);
  feed_->ask(id_, wish_);
}

void Follower::resync(std::span<const std::uint64_t> streams) {
  resync_all_ |= streams.empty();
  const auto id_of = [](const Cursor& cursor) { return cursor.channel->id(); };
  for (const std::uint64_t stream : streams) {
    const auto found = std::ranges::lower_bound(cursors_, stream, {}, id_of);
    if (found != cursors_.end() && id_of(*found) == stream) {
      found->tick.reset();
    }
  }
}

void Follower::resubscribe(std::vector<std::uint64_t>& dropped) {
  const std::vector<Cursor> old = std::exchange(cursors_, {});
  auto next = old.begin();
  const auto drop_below = [&](std::uint64_t id) {
    for (; next != old.end() && next->channel->id() < id; ++next) {
      if (next->known) {
        dropped.push_back(next->channel->id());
      }
    }
  };
  cursors_.reserve(verdict_->subscription->channels.size());
  for (const std::shared_ptr<Channel>& channel : verdict_->subscription->channels) {
    drop_below(channel->id());
    if (next != old.end() && next->channel == channel.get()) {
      cursors_.push_back(*next++);
    } else {
      const std::uint64_t before = std::max<std::uint64_t>(feed_->progress().tick, 1) - 1;
      cursors_.push_back({channel.get(), std::nullopt, tick_ ? horizon_ : before, false});
    }
  }
  drop_below(UINT64_MAX);
  subscription_ = verdict_->subscription;
}

protocol::Snapshot Follower::take(std::size_t budget, Parcel& parcel) {
  const Progress& progress = feed_->progress();
  protocol::Snapshot snapshot{.tick = progress.tick,
                              .lag = progress.tick - verdict_->complete_at.value_or(progress.tick),
                              .views_serial = verdict_->views_serial,
                              .input_tick = verdict_->input_tick};
  awaited_.clear();
  if (subscription_ != verdict_->subscription) {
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
  serve_in_turn(parcel);
  bool short_of_budget = false;
  for (const std::uint32_t index : subscription_->nearest_first) {
    Cursor& cursor = cursors_[index];
    wants_too_much_ |= cursor.channel->too_large();
    if (cursor.behind() && parcel.bytes >= budget) {
      short_of_budget = true;
    } else if (cursor.behind()) {
      serve(cursor, parcel);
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
  turn_credit_ = short_of_budget ? turn_credit_ + static_cast<std::ptrdiff_t>(parcel.bytes / 4) : 0;
  tick_ = progress.tick;
  serial_ = progress.serial;
  horizon_ = progress.tick - snapshot.lag;
  snapshot.blocks = static_cast<std::uint32_t>(parcel.blocks.size());
  return snapshot;
}

void Follower::serve_in_turn(Parcel& parcel) {
  std::size_t awaited = 0;
  for (std::size_t step = 0, turn = turn_;
       step < cursors_.size() && std::cmp_less(parcel.bytes + awaited, turn_credit_); ++step) {
    turn %= cursors_.size();
    Cursor& cursor = cursors_[subscription_->nearest_first[turn++]];
    if (cursor.behind()) {
      serve(cursor, parcel);
    }
    awaited += cursor.behind() ? await(*cursor.channel) : 0;
    turn_ = awaited == 0 ? turn : turn_;
  }
  turn_credit_ -= static_cast<std::ptrdiff_t>(parcel.bytes);
}

std::uint64_t Follower::standing_of(const Channel& channel) const {
  return std::max(feed_->progress().tier_ticks[channel.tier()], channel.head().value_or(0));
}

void Follower::serve(Cursor& cursor, Parcel& parcel) const {
  // A slow stream that is new to the client may be older than its horizon, and revive the dead.
  if (tick_ && standing_of(*cursor.channel) < cursor.current_at) {
    return;
  }
  if (cursor.channel->add_since(cursor.tick, parcel)) {
    cursor.tick = cursor.channel->head();
    cursor.known = true;
  }
}

std::size_t Follower::await(Channel& channel) {
  feed_->request_keyframe(channel);
  awaited_.push_back(&channel);
  return channel.keyframe_bytes();
}

void Follower::wait() {
  for (Channel* channel : awaited_) {
    feed_->request_keyframe(*channel);
  }
}

}  // namespace orrery::server
