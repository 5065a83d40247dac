#include "replication/channel.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <orrery/protocol/prefetch.hpp>

#include "replication/feed.hpp"

namespace orrery::server {

// A client that is further behind gets keyframes. All that an I/O thread takes in at once must
// stay.
bool BlockHistory::has_too_many() const {
  const auto exceeds = [this](std::size_t count, std::size_t mebibytes) {
    return stores_.size() > count && bytes_ > mebibytes << 20;
  };
  return exceeds(Feed::max_backlog + 1, 64) || exceeds(Channel::max_deltas, 1) || exceeds(64, 0);
}

void BlockHistory::add(std::shared_ptr<const BlockStore> store) {
  bytes_ += store->bytes();
  stores_.push_back(std::move(store));
  while (has_too_many()) {
    bytes_ -= stores_.front()->bytes();
    stores_.pop_front();
  }
  oldest_ = stores_.front()->serial();
}

void BlockHistory::lend(protocol::Bytes bytes, const BlockLink& link, BlockBatch& batch) const {
  protocol::prefetch_lines(bytes, 2);
  batch.blocks.push_back(bytes);
  batch.bytes += bytes.size();
  const std::uint64_t serial = link.serial;
  if (bytes.size() >= EncodedBlock::large_bytes) {
    batch.large.push_back(link.block->own);
  } else if (batch.owners.empty() || batch.owners.back()->serial() != serial) {
    batch.owners.push_back(
        stores_.back()->serial() == serial
            ? stores_.back()
            : *std::ranges::lower_bound(stores_, serial, {}, &BlockStore::serial));
  }
}

void Channel::add(const EncodedBlock& block, std::uint64_t serial) {
  if (block.bytes.empty()) {
    too_large_ = true;
    return;
  }
  version_ = block.version;
  tick_ = block.tick;
  if (block.keyframe) {
    keyframe_ = {&block, serial};
    keyframe_bytes_ = block.bytes.size();
    requested_ = false;
  } else {
    delta_ = {&block, serial};
    delta_bytes_ = block.bytes;
  }
}

bool Channel::find_deltas(std::uint64_t count, const BlockHistory& history, Deltas& deltas) const {
  if (count > deltas.size()) {
    return false;
  }
  std::size_t bytes = 0;
  for (BlockLink link = delta_; BlockLink & delta : std::span(deltas).first(count)) {
    if (!history.has(link)) {
      return false;
    }
    bytes += link.block->bytes.size();
    delta = std::exchange(link, link.block->previous);
  }
  constexpr std::size_t always_sent = 4;
  return count <= always_sent || bytes <= std::max<std::size_t>(2 * keyframe_bytes_, 2048);
}

// Gives how many deltas follow it.
std::optional<std::size_t> Channel::find_keyframe(const BlockHistory& history,
                                                  Deltas& deltas) const {
  if (!history.has(keyframe_)) {
    return std::nullopt;
  }
  const std::uint64_t count = version_ - keyframe_.block->version;
  return find_deltas(count, history, deltas) ? std::optional(count) : std::nullopt;
}

Channel::Served Channel::add_since(std::optional<std::uint64_t> version,
                                   const BlockHistory& history, BlockBatch& batch) const {
  if (version && *version + 1 == version_ && history.has(delta_)) {
    history.lend(delta_bytes_, delta_, batch);
    return Served::by_deltas;
  }
  Deltas deltas;
  std::size_t count = version_ - version.value_or(0);
  const bool skips = !version || !find_deltas(count, history, deltas);
  if (skips) {
    const std::optional<std::size_t> following = find_keyframe(history, deltas);
    if (!following) {
      return Served::not_yet;
    }
    history.lend(keyframe_.block->bytes, keyframe_, batch);
    count = *following;
  }
  for (const BlockLink& delta : std::views::reverse(std::span(deltas).first(count))) {
    history.lend(delta.block->bytes, delta, batch);
  }
  return skips ? Served::by_keyframe : Served::by_deltas;
}

bool Channel::mark_requested(const BlockHistory& history) {
  if (requested_) {
    return false;
  }
  Deltas deltas;
  return requested_ = !find_keyframe(history, deltas);
}

}  // namespace orrery::server
