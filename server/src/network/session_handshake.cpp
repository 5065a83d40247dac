// The start of a session: its Hello, then a queue or a world, and the lane for its datagrams.
#include <utility>

#include "matches/cluster.hpp"
#include "network/datagram_router.hpp"
#include "network/datagram_session.hpp"
#include "network/session.hpp"

namespace orrery::server {

using protocol::ProtocolError;
using protocol::Reason;

void Session::accept(const protocol::Hello& hello) {
  client_ = hello.client;
  const auto version = protocol::agree_version(hello);
  if (!version) {
    const auto range = [](unsigned low, unsigned high) {
      return std::to_string(low) + (low == high ? "" : " to " + std::to_string(high));
    };
    throw ProtocolError("the client speaks protocol version " +
                            range(hello.min_version, hello.max_version) + ", and the server " +
                            range(protocol::oldest_version, protocol::newest_version),
                        Reason::wrong_version);
  }
  follows_ = (hello.capabilities & protocol::capability::matches) != 0;
  if (follows_ && hello.match != protocol::MatchRequest{}) {
    enqueue(hello);
    return;
  }
  std::shared_ptr<ServerState> world = find_(hello.world);
  TokenClaims granted =
      verifier_->check(hello.token, world->name, std::chrono::system_clock::now());
  accepted_ =
      std::make_unique<Accepted>(Accepted{std::move(world), hello, *version, std::move(granted)});
}

void Session::enqueue(const protocol::Hello& hello) {
  const TokenClaims granted =
      verifier_->check(hello.token, hello.match.queue, std::chrono::system_clock::now());
  if (granted.role != Role::player) {
    throw ProtocolError("it takes a token with the role player to queue", Reason::unauthorised);
  }
  if (cluster_ == nullptr) {
    throw ProtocolError("the server has no queue", Reason::no_world);
  }
  queue_place_ = cluster_->enqueue(hello, granted.subject);
}

void Session::wait_in_queue(TimePoint now) {
  if (const std::optional<protocol::Goodbye> goodbye = queue_place_->goodbye()) {
    close(*goodbye, now);
  } else if (now >= next_heartbeat_at_) {
    next_heartbeat_at_ = now + std::chrono::seconds(1);
    last_progress_at_ = now;
    queue(protocol::encode(queue_place_->waiting()));
  }
}

void Session::enter(unsigned thread, TimePoint now) {
  const std::unique_ptr<Accepted> accepted = std::move(accepted_);
  if (!accepted) {
    return;
  }
  const protocol::Hello& hello = accepted->hello;
  state_ = accepted->world;
  thread_ = thread;
  const bool packed = (hello.capabilities & protocol::capability::packed) != 0;
  protocol::Welcome welcome = state_->welcome;
  welcome.version = accepted->version;
  welcome.capabilities =
      packed ? hello.capabilities & (protocol::capability::packed | protocol::capability::compact)
             : 0;
  if ((hello.capabilities & protocol::capability::assets) != 0 && !state_->assets.list().empty()) {
    welcome.capabilities |= protocol::capability::assets;
    welcome.assets = state_->assets.list();
    assets_.offer(state_->assets);
  }
  welcome.capabilities |= hello.capabilities & protocol::capability::timing;
  timing_ = (welcome.capabilities & protocol::capability::timing) != 0;
  const bool predicts =
      (hello.capabilities & protocol::capability::prediction) != 0 && !welcome.prediction.empty();
  if (predicts) {
    welcome.capabilities |= protocol::capability::prediction;
  } else {
    welcome.prediction.clear();
  }
  // A client's clocks can follow two lanes only if its snapshots say when the world is paused.
  if (router_ != nullptr && timing_) {
    welcome.capabilities |= hello.capabilities & protocol::capability::datagrams;
  }
  welcome.extent = state_->feed.progress().extent;
  queue(protocol::encode(welcome));
  // Its echo gives the round trip of the link while that is still empty.
  window_.sent(bytes_queued_, 0, now);
  bytes_to_read_ = bytes_queued_;
  last_progress_at_ = now;

  // Spectators may be allowed to see more than a player is.
  const bool spectates = accepted->granted.role != Role::player || hello.token.empty();
  builder_.emplace(
      state_->reader(thread),
      ViewRequest{.encoding = packed ? protocol::Encoding::packed : protocol::Encoding::plain,
                  .compact = (welcome.capabilities & protocol::capability::compact) != 0,
                  .spectates = spectates,
                  .views = resolve_views(hello.views, welcome.schema),
                  .timing = timing_});
  meter_.emplace(state_->clients,
                 ClientRow{builder_->id(), client_, peer_, accepted->granted.subject, now});
  player_connection_.emplace(state_->player_queues, builder_->id(), std::move(accepted->granted),
                             Origin{address_, limits_.per_address});
  player_connection_->show_ticket(hello.ticket);
  if (predicts) {
    player_connection_->offer_prediction();
  }
  if ((welcome.capabilities & protocol::capability::datagrams) != 0) {
    open_datagram_lane();
  }
  receive(accepted->unread, now);
}

void Session::offer_datagrams(DatagramRouter& router, std::function<void()> wake) {
  router_ = &router;
  wake_for_datagrams_ = std::move(wake);
}

void Session::open_datagram_lane() {
  std::shared_ptr<DatagramLane> lane = router_->open_lane(std::move(wake_for_datagrams_));
  queue(protocol::encode(lane->offer()));
  if (builder_ && player_connection_) {
    datagrams_ = std::make_unique<DatagramSession>(
        std::move(lane), *state_, state_->reader(thread_), builder_->id(), *player_connection_);
  }
}

void Session::exchange_datagrams(TimePoint now) {
  try {
    if (datagrams_ && meter_) {
      meter_->add_sent(datagrams_->exchange(now));
    }
  } catch (const ProtocolError& error) {
    refuse(error.reason(), error.what(), now);
  }
}

}  // namespace orrery::server
