#include "replication/publisher.hpp"

#include <algorithm>
#include <bit>

namespace orrery::server {

Publisher::Publisher(World& world, JobPool& pool, Feed& feed, const ReplicationOptions& options)
    : feed_(&feed),
      codec_(world.storage().registry(), ComponentCodec::Scope::replicated),
      regions_(Grid(options.cell_size)),
      dirty_slots_(pool.threads()),
      placements_(world, codec_, regions_, dirty_slots_),
      capture_(world, pool, codec_, placements_),
      streams_(world, pool, codec_, dirty_slots_, options),
      resolver_(world, placements_, regions_.grid(), options.max_view),
      subscriptions_(resolver_, regions_, streams_, options.listed_streams) {}

void Publisher::publish(std::uint64_t tick) {
  if (feed_->backlogged()) {
    return;
  }
  regions_.start_update();
  capture_.update();
  dirty_slots_.reach(regions_.index_end());

  Requests requests = feed_->take_requests();
  auto updates = subscriptions_.update(std::move(requests.view_requests), progress_.tick);
  for (const std::uint64_t encoded : requests.keyframes) {
    streams_.request_keyframe(encoded);
  }

  // Tier n is due at every 2^n-th snapshot, so that now and then all stand at one tick.
  const std::size_t due_tiers =
      std::min(static_cast<std::size_t>(std::countr_zero(snapshots_++)) + 1, protocol::tier_count);
  progress_.tick = tick;
  progress_.serial = snapshots_;
  std::fill_n(progress_.tier_ticks.begin(), due_tiers, tick);
  const auto [low, high] = regions_.extent();
  const double side = regions_.grid().side();
  progress_.extent = {low.x * side, low.z * side, (high.x + 1.0) * side, (high.z + 1.0) * side};
  std::vector<PostedBlock> posts = streams_.publish(tick, due_tiers);
  progress_.blocks = posts.size();
  feed_->post({progress_, std::move(posts), std::move(updates)});
}

}  // namespace orrery::server
