#include "replication/publisher.hpp"

#include <algorithm>
#include <bit>

#include <orrery/ecs/detail/trace.hpp>

namespace orrery::server {

Publisher::Publisher(World& world, JobPool& pool, Feed& feed, const ReplicationOptions& options)
    : feed_(&feed),
      codec_(world.storage().registry(), ComponentCodec::Scope::replicated),
      regions_(Grid(options.cell_size), options.regions_before_merging),
      dirty_slots_(pool.threads()),
      placements_(world, codec_, regions_, dirty_slots_),
      capture_(world, pool, codec_, regions_, placements_, dirty_slots_),
      streams_(world, pool, codec_, regions_, dirty_slots_, options),
      resolver_(world, placements_, regions_.grid(), options.max_view),
      subscriptions_(pool, resolver_, regions_, placements_, streams_, options.listed_streams) {}

void Publisher::publish(std::uint64_t tick) {
  if (feed_->backlogged()) {
    return;
  }
  Requests requests = feed_->take_requests();
  {
    const detail::Trace::Scope span("capture");
    regions_.start_update();
    capture_.update(!requests.view_requests.empty() || !subscriptions_.empty() ||
                    !streams_.empty());
    if (progress_.serial == 0) {
      regions_.merge_at_once();
      placements_.settle();
      regions_.free_empty_regions();
    }
  }
  Publication publication;
  {
    const detail::Trace::Scope span("subscriptions");
    publication.updates =
        subscriptions_.update(std::move(requests.view_requests), requests.movers, progress_.tick);
    for (const KeyframeRequest& request : requests.keyframes) {
      streams_.request_keyframe(request);
    }
  }

  // Tier n is due at every 2^n-th snapshot, so that now and then all stand at one tick.
  const std::size_t in_turn = std::min(
      static_cast<std::size_t>(std::countr_zero(progress_.serial++)) + 1, protocol::tier_count);
  // Tiles are divided and merged in a paused world too, where no tick shows that a tier is behind.
  const std::size_t due_tiers = tick == progress_.tick ? protocol::tier_count : in_turn;
  progress_.tick = tick;
  std::fill_n(progress_.tier_ticks.begin(), due_tiers, tick);
  const auto [low, high] = regions_.extent();
  const double side = regions_.grid().side();
  progress_.extent = {low.x * side, low.z * side, (high.x + 1.0) * side, (high.z + 1.0) * side};
  const detail::Trace::Scope span("encoding");
  publication.blocks = streams_.publish(progress_, due_tiers);
  publication.movers = streams_.take_movers();
  progress_.blocks = publication.blocks ? publication.blocks->size() : 0;
  publication.progress = progress_;
  feed_->post(std::move(publication));
}

}  // namespace orrery::server
