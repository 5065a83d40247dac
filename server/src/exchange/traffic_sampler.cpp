#include "exchange/traffic_sampler.hpp"

#include <algorithm>

#include <orrery/protocol/block_sizes.hpp>
#include <orrery/protocol/error.hpp>

namespace orrery::server {
namespace {

/// A block that is too large to read counts for no component.
std::vector<std::size_t> sizes_in(protocol::Bytes block, const protocol::Schema& schema) {
  try {
    return protocol::component_sizes(block, schema);
  } catch (const protocol::ProtocolError&) {
    return {};
  }
}

}  // namespace

void TrafficSampler::start(std::size_t components) {
  const std::scoped_lock lock(mutex_);
  tally_ = {.components = std::vector<double>(components)};
  round_ = ++rounds_;
}

std::vector<double> TrafficSampler::stop() {
  const std::scoped_lock lock(mutex_);
  round_ = 0;
  for (double& bytes : tally_.components) {
    bytes = bytes * static_cast<double>(tally_.bytes) / std::max(1.0, tally_.sampled_bytes);
  }
  return std::move(tally_.components);
}

void TrafficSampler::sample(Lane& lane, std::uint64_t round,
                            std::span<const protocol::Bytes> blocks,
                            const protocol::Schema& schema) {
  if (lane.round != round) {
    lane = {.round = round, .random = lane.random};
  }
  Tally own;
  for (const protocol::Bytes block : blocks) {
    own.bytes += block.size();
    if (lane.to_skip != 0) {
      --lane.to_skip;
      continue;
    }
    own.sampled_bytes += static_cast<double>(lane.stride * block.size());
    own.components.resize(schema.size());
    for (std::size_t component = 0; const std::size_t size : sizes_in(block, schema)) {
      own.components[component++] += static_cast<double>(lane.stride * size);
    }
    lane.bytes_read += block.size();
    const std::size_t steps = lane.bytes_read / exact_bytes;
    lane.stride = 1 + (steps * steps);
    lane.to_skip = lane.random() % ((2 * lane.stride) - 1);
  }

  const std::scoped_lock lock(mutex_);
  if (round_ != round) {
    return;
  }
  tally_.bytes += own.bytes;
  tally_.sampled_bytes += own.sampled_bytes;
  for (std::size_t component = 0; const double bytes : own.components) {
    tally_.components[component++] += bytes;
  }
}

}  // namespace orrery::server
