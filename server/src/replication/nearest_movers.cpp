#include "replication/nearest_movers.hpp"

#include <algorithm>

namespace orrery::server {
namespace {

// Distances here are squared.

struct NearStream {
  float distance;
  const EncodedMovers* movers;
};

struct NearMover {
  float distance;
  std::uint64_t id;
  protocol::Bytes bytes;

  [[nodiscard]] std::pair<float, std::uint64_t> rank() const { return {distance, id}; }
};

float ground_distance(GroundPoint from, GroundPoint to) {
  return ((to.x - from.x) * (to.x - from.x)) + ((to.z - from.z) * (to.z - from.z));
}

void find_near_streams(const SubscriptionUpdate& client, const MoversByStream& movers,
                       std::vector<NearStream>& streams) {
  streams.clear();
  for (const SubscribedStream& stream : *client.subscription) {
    const auto found = std::ranges::lower_bound(movers, stream.channel.stream, {},
                                                &MoversByStream::value_type::first);
    if (found == movers.end() || found->first != stream.channel.stream ||
        (stream.is_large && client.withholds_large)) {
      continue;
    }
    const Bounds& box = found->second->bounds;
    const GroundPoint edge{std::clamp(client.focus.x, box.min_x, box.max_x),
                           std::clamp(client.focus.z, box.min_z, box.max_z)};
    streams.push_back({ground_distance(client.focus, edge), found->second.get()});
  }
  std::ranges::sort(streams, {}, &NearStream::distance);
}

void find_near_movers(GroundPoint focus, std::span<const NearStream> streams,
                      std::vector<NearMover>& nearest) {
  nearest.clear();
  // Once there are enough, nothing can count that is further than the last of them.
  float reach = INFINITY;
  for (const auto& [least, movers] : streams) {
    if (least > reach) {
      break;
    }
    for (const EncodedMovers::Entry& entry : movers->entries) {
      if (const float distance = ground_distance(focus, entry.place); distance <= reach) {
        nearest.push_back(
            {distance, entry.id, std::span(movers->bytes).subspan(entry.offset, entry.size)});
      }
    }
    if (nearest.size() >= protocol::max_movers) {
      const auto last = nearest.begin() + (protocol::max_movers - 1);
      std::ranges::nth_element(nearest, last, {}, &NearMover::rank);
      reach = last->distance;
      nearest.erase(std::next(last), nearest.end());
    }
  }
  std::ranges::sort(nearest, {}, &NearMover::rank);
}

}  // namespace

void append_nearest_movers(const SubscriptionUpdate& client, const MoversByStream& movers,
                           std::vector<std::byte>& datagram) {
  thread_local std::vector<NearStream> streams;
  thread_local std::vector<NearMover> nearest;
  find_near_streams(client, movers, streams);
  find_near_movers(client.focus, streams, nearest);
  // An ancestor may be in several streams.
  for (std::uint64_t previous = 0; const NearMover& mover : nearest) {
    if (datagram.size() + mover.bytes.size() > protocol::max_datagram_bytes) {
      break;
    }
    if (std::exchange(previous, mover.id) != mover.id) {
      datagram.insert(datagram.end(), mover.bytes.begin(), mover.bytes.end());
    }
  }
}

}  // namespace orrery::server
