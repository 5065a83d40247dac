#include "replication/streams.hpp"

#include <algorithm>
#include <iterator>

namespace orrery::server {

Streams::Streams(const World& world, JobPool& pool, const ComponentCodec& codec,
                 DirtySlots& dirty_slots, const ReplicationOptions& options)
    : pool_(&pool),
      schema_(&codec.schema()),
      dirty_slots_(&dirty_slots),
      allowance_(options.keyframe_entities),
      posts_(pool.threads()) {
  for (unsigned lane = 0; lane < pool.threads(); ++lane) {
    samplers_.emplace_back(world, codec, options.max_block_bytes);
  }
}

EncodedStream& Streams::watch(Region& region, std::uint8_t tier,
                              const protocol::BlockFormat& format) {
  const auto [place, is_new] = places_.try_emplace(&region, watched_.size());
  if (is_new) {
    watched_.push_back({&region});
    region.held = true;
  }
  std::unique_ptr<Stream>& stream = watched_[place->second].tiers[tier];
  if (!stream) {
    stream = std::make_unique<Stream>(region, *schema_);
  }
  std::list<EncodedStream>& encoded_streams = stream->encoded_streams();
  auto found = std::ranges::find(encoded_streams, format, &EncodedStream::format);
  if (found == encoded_streams.end()) {
    if (encoded_streams.size() >= max_encoded_streams && !format.components.empty()) {
      return watch(region, tier, {format.encoding});
    }
    constexpr std::size_t typical_entity_bytes = 12;
    const std::uint64_t id = next_id_++;
    found = encoded_streams.insert(
        found, {id, stream.get(), format,
                std::make_shared<Channel>(id, tier, (region.size() + 8) * typical_entity_bytes)});
    encoded_streams_.emplace(id, &*found);
  }
  ++found->watchers;
  return *found;
}

void Streams::unwatch(EncodedStream& encoded) {
  if (--encoded.watchers == 0) {
    abandoned_.push_back(encoded.id);
  }
}

void Streams::grant_keyframe(EncodedStream& encoded) {
  if (!encoded.keyframe_is_current && !std::exchange(encoded.keyframe_wanted, true)) {
    // A stream costs about as much to start as a few entities do.
    spent_ += encoded.stream->region().size() + 16;
  }
}

// Half is kept for those who have asked, and are waiting.
bool Streams::offer_keyframe(EncodedStream& encoded) {
  if (spent_ >= allowance_ / 2) {
    return false;
  }
  grant_keyframe(encoded);
  return true;
}

void Streams::remove_unwatched() {
  for (const std::uint64_t id : std::exchange(abandoned_, {})) {
    const auto found = encoded_streams_.find(id);
    if (found == encoded_streams_.end() || found->second->watchers != 0) {
      continue;
    }
    Stream& stream = *found->second->stream;
    const std::size_t place = places_.at(&stream.region());
    encoded_streams_.erase(found);
    stream.encoded_streams().remove_if(
        [id](const EncodedStream& encoded) { return encoded.id == id; });
    if (!stream.encoded_streams().empty()) {
      continue;
    }
    Watched& watched = watched_[place];
    std::ranges::find(watched.tiers, &stream, &std::unique_ptr<Stream>::get)->reset();
    if (std::ranges::all_of(watched.tiers, std::logical_not{})) {
      watched.region->watched = false;
      watched.region->held = false;
      dirty_slots_->clear(*watched.region);
      places_[watched_.back().region] = place;
      places_.erase(watched.region);
      std::swap(watched, watched_.back());
      watched_.pop_back();
    }
  }
}

// A region's work is a chain of cache misses, so each link is fetched some regions ahead. Following
// the links reads them, so it must stop at `end`, where another thread's regions start.
void Streams::prefetch(std::size_t index, std::size_t end) const {
  const auto each_stream = [&](std::size_t ahead, auto visit) {
    if (index + ahead < end) {
      for (const std::unique_ptr<Stream>& stream : watched_[index + ahead].tiers) {
        if (stream) {
          visit(*stream, *watched_[index + ahead].region);
        }
      }
    }
  };
  each_stream(4, [](const Stream& stream, const Region& region) {
    protocol::prefetch_object(stream);
    protocol::prefetch_object(region);
  });
  each_stream(3, [&](const Stream& stream, const Region& region) {
    stream.prefetch_tables();
    dirty_slots_->prefetch(region);
  });
  each_stream(2, [&](const Stream& /*stream*/, const Region& region) {
    dirty_slots_->each(region, [](auto some) { protocol::prefetch_lines(some, 16); });
  });
  each_stream(1, [&](const Stream& stream, const Region& region) {
    dirty_slots_->each(region, [&](auto some) { stream.prefetch_slots(some); });
  });
}

std::vector<PostedBlock> Streams::publish(std::uint64_t tick, std::size_t due_tiers) {
  remove_unwatched();
  // One is always granted, or a cell that is larger than the allowance could hold up the queue.
  for (bool first = true; !requests_.empty() && (first || spent_ < allowance_); first = false) {
    if (const auto found = encoded_streams_.find(requests_.front());
        found != encoded_streams_.end()) {
      grant_keyframe(*found->second);
    }
    requests_.pop_front();
  }
  spent_ = 0;

  const auto publish_region = [&](Watched& watched, unsigned lane) {
    for (std::size_t tier = 0; tier < watched.tiers.size(); ++tier) {
      if (Stream* stream = watched.tiers[tier].get()) {
        stream->publish(tick, tier < due_tiers, *dirty_slots_, samplers_[lane], posts_[lane]);
        watched.region->watched |= stream->is_open();
      }
    }
    dirty_slots_->clear(*watched.region);
  };
  const std::size_t jobs = std::min<std::size_t>(watched_.size(), 32UL * pool_->threads());
  pool_->parallel_for(jobs, [&](std::size_t job, unsigned lane) {
    const std::size_t end = (job + 1) * watched_.size() / jobs;
    for (std::size_t index = job * watched_.size() / jobs; index < end; ++index) {
      prefetch(index, end);
      publish_region(watched_[index], lane);
    }
  });

  std::vector<PostedBlock> all;
  for (std::vector<PostedBlock>& posts : posts_) {
    all.insert(all.end(), std::move_iterator(posts.begin()), std::move_iterator(posts.end()));
    posts.clear();
  }
  return all;
}

}  // namespace orrery::server
