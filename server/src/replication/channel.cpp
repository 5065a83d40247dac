#include "replication/channel.hpp"

#include <algorithm>
#include <utility>

namespace orrery::server {

void Channel::add(EncodedBlock block) {
  if (!block.frame) {
    too_large_ = true;
    return;
  }
  head_ = block.tick;
  if (!block.baseline) {
    keyframe_bytes_ = block.bytes.size();
    keyframe_ = std::move(block);
    requested_ = false;
    return;
  }
  ring_bytes_ += block.bytes.size();
  newest_ = block;
  ring_.push_back(std::move(block));
  // Once the deltas far outweigh a keyframe, one who is that far behind is better off with a new
  // one.
  constexpr std::size_t always_kept = 4;
  const std::size_t worthwhile = std::max<std::size_t>(2 * keyframe_bytes_, 2048);
  while (ring_.size() > ring_size || (ring_.size() > always_kept && ring_bytes_ > worthwhile)) {
    if (ring_.front().baseline == keyframe_.tick) {
      keyframe_ = {};
    }
    ring_bytes_ -= ring_.front().bytes.size();
    ring_.pop_front();
  }
}

bool Channel::add_since(std::optional<std::uint64_t> tick, BlockBatch& batch) const {
  if (tick && add_deltas(*tick, batch)) {
    return true;
  }
  if (keyframe_.frame) {
    batch.add(keyframe_);
    add_deltas(keyframe_.tick, batch);
  }
  return keyframe_.frame != nullptr;
}

bool Channel::add_deltas(std::uint64_t baseline, BlockBatch& batch) const {
  if (newest_.baseline == baseline) {
    batch.add(newest_);
    return true;
  }
  const auto first = std::ranges::find(ring_, std::optional(baseline), &EncodedBlock::baseline);
  std::for_each(first, ring_.end(), [&](const EncodedBlock& block) { batch.add(block); });
  return first != ring_.end();
}

bool Channel::mark_requested() { return !keyframe_.frame && !std::exchange(requested_, true); }

}  // namespace orrery::server
