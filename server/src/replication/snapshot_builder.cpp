#include "replication/snapshot_builder.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <orrery/protocol/prefetch.hpp>

namespace orrery::server {

SnapshotBuilder::SnapshotBuilder(FeedReader& feed, ViewRequest request)
    : feed_(&feed),
      request_(std::move(request)),
      id_(feed.join(request_)),
      update_(&feed.update(id_)),
      player_(&feed.player_history(id_)),
      backlog_(&feed.backlog(id_)) {}

void SnapshotBuilder::set_views(std::uint32_t serial, std::vector<ResolvedView> views) {
  request_.serial = serial;
  request_.views = std::move(views);
  feed_->ask(id_, request_);
}

void SnapshotBuilder::resync(std::span<const std::uint64_t> streams) {
  constexpr std::size_t most_named = 4 * protocol::max_resync_streams;
  resync_all_ |= streams.empty() || lost_.size() + streams.size() > most_named;
  if (!resync_all_) {
    lost_.insert(lost_.end(), streams.begin(), streams.end());
  }
}

void SnapshotBuilder::forget_lost() {
  std::ranges::sort(lost_);
  for (std::size_t place = 0; place < cursors_.size(); ++place) {
    if (resync_all_ || std::ranges::binary_search(lost_, (*subscription_)[place].channel.stream)) {
      cursors_[place].version.reset();
    }
  }
  lost_.clear();
  resync_all_ = false;
}

void SnapshotBuilder::resubscribe(std::vector<std::uint64_t>& dropped) {
  std::vector<Cursor> old = std::exchange(cursors_, {});
  const auto old_streams = std::exchange(subscription_, update_->subscription);
  std::vector<std::uint32_t>& old_place_of = feed_->scratch();
  for (std::uint32_t place = 0; place < old.size(); ++place) {
    old_place_of[old[place].channel] = place;
  }
  const std::uint64_t before = std::max<std::uint64_t>(feed_->progress().tick, 1) - 1;
  cursors_.reserve(subscription_->size());
  for (const SubscribedStream& stream : *subscription_) {
    feed_->open(stream.channel);
    const std::uint32_t place = old_place_of[stream.channel.index];
    if (place < old.size() && (*old_streams)[place].channel.stream == stream.channel.stream) {
      cursors_.push_back(old[place]);
      old[place].known = false;
    } else {
      cursors_.push_back({std::nullopt, tick_ ? horizon_ : before, stream.channel.index,
                          stream.tier, stream.is_large, false});
    }
  }
  for (std::size_t place = 0; place < old.size(); ++place) {
    if (!old[place].known) {
      continue;
    }
    dropped.push_back((*old_streams)[place].channel.stream);
    timed_ -= old[place].timed ? 1U : 0U;
    if (const auto last = backlog_->last_deaths.find(dropped.back());
        last != backlog_->last_deaths.end()) {
      add_deaths(old[place], last->second);
    }
  }
  backlog_->last_deaths.clear();
}

protocol::Snapshot SnapshotBuilder::take(std::size_t budget, BlockBatch& batch) {
  const Progress& progress = feed_->progress();
  const std::optional<std::uint64_t>& complete_at = update_->complete_at;
  // A paused world repeats its tick, and the client must still learn that something is missing.
  const std::uint64_t least_lag = std::min<std::uint64_t>(progress.tick, 1);
  protocol::Snapshot snapshot{
      .tick = progress.tick,
      .lag = complete_at ? std::max(progress.tick - *complete_at, least_lag) : 0,
      .views_serial = update_->views_serial};
  awaited_.clear();
  if (subscription_ != update_->subscription) {
    resubscribe(snapshot.dropped);
  }
  if (resync_all_ || !lost_.empty()) {
    forget_lost();
  }

  // It asks for no more keyframes than it could soon send, nor for so many that others must wait.
  const std::size_t most_awaited = std::min(4 * budget, std::size_t{1} << 20);
  std::size_t awaited = 0;
  constexpr std::size_t most_prefetched = 32;
  for (const Cursor& cursor : cursors_ | std::views::take(most_prefetched)) {
    protocol::prefetch_line(&feed_->channel(cursor.channel));
  }
  serve_in_turn(batch);
  bool short_of_budget = false;
  bool is_whole = !complete_at;
  for (std::size_t place = 0; place < cursors_.size(); ++place) {
    Cursor& cursor = cursors_[place];
    wants_too_much_ |= feed_->channel(cursor.channel).too_large();
    if (is_behind(cursor) && batch.bytes + std::span(missed_deaths_).size_bytes() >= budget) {
      short_of_budget = true;
    } else if (is_behind(cursor)) {
      serve(cursor, batch);
      awaited += is_behind(cursor) && awaited < most_awaited ? await(place) : 0;
    }
    if (!is_behind(cursor)) {
      cursor.current_at = standing_of(cursor);
    } else {
      is_whole = false;
      cursor.current_at = std::min(cursor.current_at, progress.tick - least_lag);
    }
    snapshot.lag = std::max(snapshot.lag, progress.tick - cursor.current_at);
  }
  // Nothing can lag behind tick 0, so there the views count as not yet in force.
  if (progress.tick == 0 && !is_whole) {
    --snapshot.views_serial;
  }
  turn_credit_ = short_of_budget ? turn_credit_ + static_cast<std::ptrdiff_t>(batch.bytes / 4) : 0;
  backlog_->whole_at = is_whole ? progress.serial : backlog_->whole_at;
  snapshot.missed_deaths = std::exchange(missed_deaths_, {});
  tick_ = progress.tick;
  serial_ = progress.serial;
  horizon_ = progress.tick - snapshot.lag;
  snapshot.blocks = static_cast<std::uint32_t>(batch.blocks.size());
  confirm_input();
  snapshot.input_tick = input_tick_;
  add_timing(snapshot, short_of_budget);
  return snapshot;
}

void SnapshotBuilder::add_timing(protocol::Snapshot& snapshot, bool short_of_budget) {
  if (!request_.timing || snapshot.lag == 0) {
    return;
  }
  // On a full link the far streams take turns, and each turn would have to be announced twice.
  constexpr std::size_t nearest = 16;
  const Progress& progress = feed_->progress();
  std::uint64_t freshest = cursors_.empty() ? progress.tick : horizon_;
  for (std::size_t place = 0; place < cursors_.size(); ++place) {
    Cursor& cursor = cursors_[place];
    freshest = std::max(freshest, cursor.current_at);
    const bool keeps_up = cursor.known && !is_behind(cursor);
    const bool worth_telling = progress.tier_ticks[cursor.tier] > horizon_ &&
                               timed_ < protocol::max_timed_streams &&
                               (!short_of_budget || place < nearest);
    if (cursor.timed ? !keeps_up : keeps_up && worth_telling) {
      cursor.timed = keeps_up;
      timed_ = keeps_up ? timed_ + 1 : timed_ - 1;
      snapshot.stream_tiers.push_back({(*subscription_)[place].channel.stream,
                                       keeps_up ? cursor.tier : protocol::StreamTier::none});
    }
    if (cursor.timed) {
      snapshot.tier_lags[cursor.tier] = progress.tick - progress.tier_ticks[cursor.tier];
    }
  }
  snapshot.least_lag = progress.tick - freshest;
}

void SnapshotBuilder::confirm_input() {
  std::uint64_t until = UINT64_MAX;
  for (const auto& [since, state] : player_->entries()) {
    if (state.input_tick == input_tick_) {
      return;
    }
    if (const auto tick = shown_at(state.region); tick && since <= *tick && *tick < until) {
      input_tick_ = state.input_tick;
      return;
    }
    until = since;
  }
}

// For a player that is out of view or not replicated, the nearest stream stands in.
std::optional<std::uint64_t> SnapshotBuilder::shown_at(RegionIndex region) const {
  const auto found = std::ranges::find(*subscription_, region, &SubscribedStream::region);
  const bool is_listed = found != subscription_->end();
  if (!is_listed && region != no_region && update_->complete_at) {
    return std::nullopt;
  }
  if (cursors_.empty()) {
    return feed_->progress().tick;
  }
  const Cursor& cursor =
      cursors_[is_listed ? static_cast<std::size_t>(found - subscription_->begin()) : 0];
  return is_behind(cursor) ? std::nullopt : std::optional(cursor.current_at);
}

void SnapshotBuilder::serve_in_turn(BlockBatch& batch) {
  std::size_t awaited = 0;
  for (std::size_t step = 0, turn = turn_;
       step < cursors_.size() && std::cmp_less(batch.bytes + awaited, turn_credit_); ++step) {
    turn %= cursors_.size();
    Cursor& cursor = cursors_[turn++];
    if (is_behind(cursor)) {
      serve(cursor, batch);
    }
    awaited += is_behind(cursor) ? await(turn - 1) : 0;
    turn_ = awaited == 0 ? turn : turn_;
  }
  turn_credit_ -= static_cast<std::ptrdiff_t>(batch.bytes);
}

std::uint64_t SnapshotBuilder::standing_of(const Cursor& cursor) const {
  return std::max(feed_->progress().tier_ticks[cursor.tier], feed_->channel(cursor.channel).tick());
}

void SnapshotBuilder::serve(Cursor& cursor, BlockBatch& batch) {
  if (cursor.is_large && update_->withholds_large) {
    return;
  }
  // A slow stream that is new to the client may be older than its horizon, and revive the dead.
  if (tick_ && standing_of(cursor) < cursor.current_at) {
    return;
  }
  const Channel& channel = feed_->channel(cursor.channel);
  const Channel::Served served = channel.add_since(cursor.version, feed_->history(), batch);
  if (served == Channel::Served::by_keyframe && tick_) {
    add_deaths(cursor, feed_->deaths().latest_in(channel.stream()));
  }
  if (served != Channel::Served::not_yet) {
    cursor.version = channel.version();
    cursor.known = true;
  }
}

// An entity that the client has may have crossed into a stream that is new to it, and died there.
void SnapshotBuilder::add_deaths(const Cursor& cursor, DeathLog::Number latest) {
  feed_->deaths().list(latest,
                       cursor.version ? DeathLog::Heard{.version = *cursor.version}
                                      : DeathLog::Heard{.tick = cursor.current_at + 1},
                       missed_deaths_);
}

std::size_t SnapshotBuilder::await(std::size_t place) {
  const std::uint32_t channel = cursors_[place].channel;
  feed_->request_keyframe(channel);
  awaited_.push_back(channel);
  const std::size_t last = feed_->channel(channel).keyframe_bytes();
  return last != 0 ? last : (*subscription_)[place].expected_bytes;
}

void SnapshotBuilder::wait() {
  for (const std::uint32_t channel : awaited_) {
    feed_->request_keyframe(channel);
  }
}

}  // namespace orrery::server
