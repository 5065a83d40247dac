#include "network/datagram_session.hpp"

#include <algorithm>
#include <utility>

#include "replication/nearest_movers.hpp"

namespace orrery::server {

DatagramSession::DatagramSession(std::shared_ptr<DatagramLane> lane, ServerState& world,
                                 const FeedReader& feed, ClientId client, PlayerConnection& player)
    : lane_(std::move(lane)),
      world_(&world),
      feed_(&feed),
      client_(client),
      player_(&player),
      update_(&feed.update(client)) {}

DatagramSession::~DatagramSession() {
  lane_->close();
  world_->datagrams.clients -= in_use_ ? 1U : 0U;
}

bool DatagramSession::is_first_copy(const protocol::Input& input) {
  const bool first = input.sequence == 0 || input.sequence > inputs_taken_;
  inputs_taken_ = std::max(inputs_taken_, input.sequence);
  return first;
}

std::size_t DatagramSession::exchange(TimePoint now) {
  for (const std::vector<std::byte>& bytes : lane_->take()) {
    take(protocol::decode_client_datagram(bytes), now);
  }
  set_in_use(heard_at_ && now - *heard_at_ < patience);
  return in_use_ && !player_->mailbox().goodbye ? send(now) : 0;
}

void DatagramSession::take(protocol::ClientDatagram datagram, TimePoint now) {
  if (datagram.newest > sequence_) {
    throw protocol::ProtocolError("a datagram acknowledges one that was never sent");
  }
  heard_at_ = now;
  ++world_->datagrams.received;
  world_->datagrams.lost += backoff_.report(datagram.newest, datagram.received);
  for (protocol::Input& input : datagram.inputs) {
    // After a gap it waits for TCP, so the world gets the very inputs that TCP alone would bring.
    if (input.sequence == inputs_taken_ + 1) {
      ++inputs_taken_;
      player_->take(std::move(input), {world_->next_input_tick, world_->paused, now});
    }
  }
}

void DatagramSession::set_in_use(bool in_use) {
  if (std::exchange(in_use_, in_use) != in_use) {
    in_use ? ++world_->datagrams.clients : --world_->datagrams.clients;
    world_->feed.want_movers(client_, in_use);
  }
  player_->want_states(in_use);
}

std::size_t DatagramSession::send(TimePoint now) {
  const std::uint64_t tick = feed_->progress().tick;
  // A pause and an admin's steps must reach the client's clocks in order, and so only over TCP.
  const bool has_news = std::exchange(tick_, tick) != tick && !world_->paused &&
                        update_->subscription && backoff_.takes_turn(feed_->progress().serial);
  if (!has_news && sequence_ != 0 && now - sent_at_ < heartbeat) {
    return 0;
  }
  sent_at_ = now;
  protocol::ServerDatagram header{++sequence_, inputs_taken_};
  if (has_news) {
    header.tick = tick;
    header.lag = least_lag();
    header.state = std::exchange(player_->mailbox().state, std::nullopt);
  }
  std::vector<std::byte> datagram = protocol::encode_datagram(header);
  if (has_news && feed_->movers() != nullptr) {
    append_nearest_movers(*update_, *feed_->movers(), datagram);
  }
  const std::size_t bytes = lane_->send(datagram);
  ++world_->datagrams.sent;
  world_->datagrams.bytes_sent += bytes;
  world_->bytes_sent += bytes;
  return bytes;
}

std::uint64_t DatagramSession::least_lag() const {
  const Subscription& streams = *update_->subscription;
  const auto fastest = std::ranges::min_element(streams, {}, &SubscribedStream::tier);
  const Progress& progress = feed_->progress();
  return fastest != streams.end() ? progress.tick - progress.tier_ticks[fastest->tier] : 0;
}

}  // namespace orrery::server
