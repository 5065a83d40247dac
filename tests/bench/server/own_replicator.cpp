#include "own_replicator.hpp"

#include <orrery/ecs/position.hpp>
#include <orrery/ecs/query.hpp>

namespace orrery::bench {

OwnReplicator::OwnReplicator(std::size_t movers, protocol::Encoding encoding,
                             std::span<const protocol::View> views)
    : Replicator(movers),
      publisher_(swarm().world(), swarm().pool(), state_.feed),
      first_view_(views.empty() ? protocol::View{} : views.front()) {
  state_.welcome.schema = publisher_.schema();
  for (const protocol::View& view : views.empty() ? std::span(&first_view_, 1) : views) {
    Link& link =
        links_.emplace_back(state_, client::Options{.encoding = encoding, .views = {view}});
    link.server.receive(link.client.take_output(), now_);
  }
  do {
    snapshot();
  } while (!std::ranges::all_of(links_, [](const Link& link) { return link.client.in_step(); }));
}

void OwnReplicator::snapshot() {
  now_ += std::chrono::milliseconds(50);
  const double started = thread_cpu_seconds();
  publisher_.publish(++tick_);
  state_.collect();
  for (Link& link : links_) {
    link.server.receive(link.client.take_output(), now_);
    link.server.output(now_);
  }
  cpu_seconds += thread_cpu_seconds() - started;

  for (Link& link : links_) {
    while (!link.server.output(now_).empty()) {
      const protocol::Bytes frame = link.server.output(now_).front();
      link.client.receive(frame, now_);
      link.server.sent(frame.size(), now_);
      bytes += static_cast<double>(frame.size());
    }
    link.server.receive(link.client.take_output(), now_);
  }
}

std::uint64_t OwnReplicator::mistakes() {
  std::uint64_t count = 0;
  const client::Replica& replica = links_.front().client.replica();
  Query<Entity, const Position>(swarm().world()).each([&](Entity entity, const Position& at) {
    const auto copy = replica.find(entity.id());
    const auto is_right = [&](const char* axis, double metres) {
      return copy && std::abs(copy->number("Position", axis).value_or(NAN) - metres) <= 0.000501;
    };
    const bool in_view = std::abs(at.x - first_view_.x) <= first_view_.width / 2 &&
                         std::abs(at.z - first_view_.z) <= first_view_.depth / 2;
    count += in_view && !(is_right("x", at.x) && is_right("z", at.z)) ? 1U : 0U;
  });
  return count;
}

}  // namespace orrery::bench
