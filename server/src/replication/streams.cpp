#include "replication/streams.hpp"

#include <algorithm>
#include <functional>

namespace orrery::server {

Streams::Streams(const World& world, JobPool& pool, const ComponentCodec& codec,
                 RegionGrid& regions, DirtySlots& dirty_slots, const ReplicationOptions& options)
    : pool_(&pool),
      schema_(&codec.schema()),
      regions_(&regions),
      dirty_slots_(&dirty_slots),
      allowance_(options.keyframe_entities) {
  for (unsigned lane = 0; lane < pool.threads(); ++lane) {
    lanes_.push_back({Sampler(world, codec, options.max_block_bytes)});
  }
}

EncodedStream& Streams::watch(RegionIndex region, std::uint8_t tier,
                              const protocol::BlockFormat& format, bool wants_movers) {
  streams_.resize(regions_->footprints().size());
  (*regions_)[region].held = true;
  std::unique_ptr<Stream>& stream = streams_[region][tier];
  if (!stream) {
    stream = std::make_unique<Stream>(*schema_);
  }
  std::list<EncodedStream>& encoded_streams = stream->encoded_streams();
  auto found = std::ranges::find(encoded_streams, format, &EncodedStream::format);
  if (found == encoded_streams.end()) {
    if (encoded_streams.size() >= max_encoded_streams && !format.components.empty()) {
      return watch(region, tier, {format.encoding, {}, format.compact}, wants_movers);
    }
    if (free_channels_.empty()) {
      free_channels_.push_back(static_cast<std::uint32_t>(encoded_streams_.size()));
      encoded_streams_.emplace_back();
    }
    found =
        encoded_streams.insert(found, {{next_id_++, free_channels_.back()}, region, tier, format});
    free_channels_.pop_back();
    encoded_streams_[found->channel.index] = &*found;
  }
  ++found->watchers;
  found->mover_watchers += wants_movers ? 1U : 0U;
  return *found;
}

void Streams::unwatch(EncodedStream& encoded, bool wanted_movers) {
  encoded.mover_watchers -= wanted_movers ? 1U : 0U;
  if (--encoded.watchers == 0 && !std::exchange(encoded.abandoned, true)) {
    abandoned_.push_back(encoded.channel.index);
  }
}

void Streams::force_keyframe(EncodedStream& encoded) {
  if (!std::exchange(encoded.keyframe_wanted, true)) {
    shards_[shard_of(encoded.region)].waiting.push_back(encoded.region);
  }
}

void Streams::grant_keyframe(EncodedStream& encoded) {
  // A stream costs about as much to start as a few entities do.
  spent_ += encoded.keyframe_wanted ? 0 : (*regions_)[encoded.region].size() + 16;
  force_keyframe(encoded);
}

// Half is kept for those who have asked, and are waiting.
bool Streams::offer_keyframe(EncodedStream& encoded) {
  if (spent_ >= allowance_ / 2) {
    return false;
  }
  grant_keyframe(encoded);
  return true;
}

// One is always granted, or a region that is larger than the allowance could hold up the queue.
void Streams::grant_requests() {
  for (bool first = true; !requests_.empty() && (first || spent_ < allowance_); first = false) {
    const auto [channel, serial] = requests_.front();
    requests_.pop_front();
    EncodedStream* encoded = encoded_streams_[channel.index];
    if (encoded != nullptr && encoded->channel.stream == channel.stream &&
        encoded->keyframe_serial <= serial) {
      grant_keyframe(*encoded);
    }
  }
}

// Freeing takes time too, so the streams of a large view go over several snapshots.
void Streams::remove_unwatched() {
  for (std::size_t freed = 0; !abandoned_.empty() && freed < 4 * allowance_;
       abandoned_.pop_back()) {
    EncodedStream& encoded = *encoded_streams_[abandoned_.back()];
    encoded.abandoned = false;
    if (encoded.watchers == 0) {
      freed += 16 + (encoded.tick ? (*regions_)[encoded.region].size() / 4 : 0);
      remove(encoded);
    }
  }
}

void Streams::remove(const EncodedStream& encoded) {
  const RegionIndex region = encoded.region;
  Tiers& tiers = streams_[region];
  std::unique_ptr<Stream>& stream = tiers[encoded.tier];
  const std::uint32_t channel = encoded.channel.index;
  encoded_streams_[channel] = nullptr;
  free_channels_.push_back(channel);
  stream->encoded_streams().remove_if(
      [channel](const EncodedStream& own) { return own.channel.index == channel; });
  if (stream->encoded_streams().empty()) {
    stream.reset();
  }
  if (std::ranges::all_of(tiers, std::logical_not{})) {
    regions_->set_watched(region, false);
    (*regions_)[region].held = false;
  }
}

std::shared_ptr<const BlockStore> Streams::publish(const Progress& progress,
                                                   std::size_t due_tiers) {
  remove_unwatched();
  grant_requests();
  std::size_t work = dirty_slots_->size() + std::exchange(spent_, 0);
  for (const Shard& shard : shards_) {
    work += 16 * shard.waiting.size();
  }
  if (work == 0) {
    return nullptr;
  }
  auto store = std::make_shared<BlockStore>(progress.serial, pool_->threads(), last_bytes_);
  spread(*pool_, work, shard_count, [&](std::size_t shard, unsigned lane) {
    publish_shard(shard, lane, progress, due_tiers, *store);
  });
  last_bytes_ = store->bytes_side_by_side();
  return store->size() != 0 ? store : nullptr;
}

std::shared_ptr<const MoversByStream> Streams::take_movers() {
  MoversByStream all;
  for (Lane& lane : lanes_) {
    std::ranges::move(lane.movers, std::back_inserter(all));
    lane.movers.clear();
  }
  std::ranges::sort(all, {}, &MoversByStream::value_type::first);
  return all.empty() ? nullptr : std::make_shared<const MoversByStream>(std::move(all));
}

// A counting sort by region, within what fits the cache.
void Streams::plan_visits(std::size_t shard, Lane& lane) {
  lane.visits.clear();
  lane.visit_of.resize((streams_.size() / shard_count) + 1);
  std::uint32_t* visit_of = lane.visit_of.data();
  const auto visit_for = [&](RegionIndex region) -> Visit& {
    std::uint32_t& place = visit_of[region / shard_count];
    if (place == 0) [[unlikely]] {
      lane.visits.push_back({region});
      place = static_cast<std::uint32_t>(lane.visits.size());
    }
    return lane.visits[place - 1];
  };
  std::ranges::for_each(shards_[shard].waiting, visit_for);
  shards_[shard].waiting.clear();
  dirty_slots_->each(shard, [&](std::span<const DirtySlot> some) {
    for (const DirtySlot& dirty : some) {
      ++visit_for(dirty.region).end;
    }
  });
  std::uint32_t total = 0;
  for (Visit& visit : lane.visits) {
    visit.first = total;
    total += std::exchange(visit.end, total);
  }
  lane.sorted.resize(std::max<std::size_t>(lane.sorted.size(), total));
  dirty_slots_->each(shard, [&, visits = lane.visits.data(),
                             sorted = lane.sorted.data()](std::span<const DirtySlot> some) {
    for (const DirtySlot& dirty : some) {
      sorted[visits[visit_of[dirty.region / shard_count] - 1].end++] = &dirty;
    }
  });
  for (const Visit& visit : lane.visits) {
    visit_of[visit.region / shard_count] = 0;
  }
}

// A region's work is a chain of cache misses, so each link is fetched some regions ahead.
void Streams::prefetch(const Lane& lane, std::size_t visit) const {
  const auto each_stream = [&](std::size_t behind, auto fetch) {
    if (visit - behind < lane.visits.size()) {
      const Visit& own = lane.visits[visit - behind];
      for (const std::unique_ptr<Stream>& stream : streams_[own.region]) {
        if (stream) {
          fetch(*stream, own);
        }
      }
    }
  };
  if (visit < lane.visits.size()) {
    protocol::prefetch_line(&streams_[lane.visits[visit].region]);
    protocol::prefetch_object((*regions_)[lane.visits[visit].region]);
  }
  each_stream(
      1, [](const Stream& stream, const Visit& /*own*/) { protocol::prefetch_object(stream); });
  each_stream(2, [](const Stream& stream, const Visit& /*own*/) { stream.prefetch_tables(); });
  each_stream(3, [&](const Stream& stream, const Visit& own) {
    stream.prefetch_slots((*regions_)[own.region], lane.dirty_slots(own));
  });
}

void Streams::publish_shard(std::size_t shard, unsigned lane, const Progress& progress,
                            std::size_t due_tiers, BlockStore& store) {
  Lane& own = lanes_[lane];
  plan_visits(shard, own);
  constexpr std::size_t ahead = 4;
  for (std::size_t turn = 0; !own.visits.empty() && turn < own.visits.size() + ahead; ++turn) {
    prefetch(own, turn);
    if (turn < ahead) {
      continue;
    }
    const Visit& visit = own.visits[turn - ahead];
    for (std::size_t tier = 0; tier < protocol::tier_count; ++tier) {
      Stream* stream = streams_[visit.region][tier].get();
      if (stream == nullptr) {
        continue;
      }
      const bool was_open = stream->is_open();
      stream->publish({(*regions_)[visit.region], own.dirty_slots(visit), progress.tick,
                       progress.tier_ticks[tier], tier < due_tiers, own.sampler, store, lane,
                       regions_->grid(), own.movers});
      if (stream->is_open() && !was_open) {
        regions_->set_watched(visit.region, true);
      }
      if (stream->is_behind() || stream->has_movers()) {
        shards_[shard].waiting.push_back(visit.region);
      }
    }
  }
  dirty_slots_->clear(shard);
}

}  // namespace orrery::server
