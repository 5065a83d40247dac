// The datagram lane. A piece's first byte says what the rest is: a stranger's packet, or a datagram
// that one end of an open lane has sealed for the other.
#include <orrery/client/interpolation.hpp>

#include "network/datagram_router.hpp"
#include "network/session.hpp"
#include "served_game.hpp"
#include "session.hpp"
#include "simulation/entry_applier.hpp"
#include "support/frames.hpp"
#include "target.hpp"

namespace orrery::fuzz {
namespace {

constexpr char from_stranger = 'x';
constexpr char from_client = 'c';
constexpr char from_server = 's';

/// A player of the served game. Neither end's lane is the other's: the fuzzer stands between them.
class TappedLane {
 public:
  TappedLane() {
    server_.offer_datagrams(router_, [] {});
    for (int round = 0; round < 3; ++round) {
      tick();
    }
    as_client_.emplace(transcript_.all<protocol::DatagramOffer>().at(0));
    for (int flight = 0; flight < 3; ++flight) {
      router_.receive(as_client_->flight(), {}, game.now);
      as_client_->shake_hands(reply_);
    }
    for (int flight = 0; flight < 2; ++flight) {
      auto [reply, stream] = listener_.answer(client_.take_packet(game.now), {}, 0);
      client_.receive_packet(reply, game.now);
      as_server_ = std::move(stream);
    }
    as_server_.value().shake_hands(client_.take_packet(game.now));
    client_.receive_packet(as_server_.value().flight(), game.now);
  }

  /// Returns whether it was of use.
  bool take(char kind, protocol::Bytes bytes) {
    bool of_use = false;
    if (kind == from_client) {
      router_.receive(as_client_.value().seal(bytes), {}, game.now);
      server_.exchange_datagrams(game.now);
      of_use = server_.complaint().empty();
    } else if (kind == from_server) {
      const std::uint64_t before = client_.statistics().datagrams;
      client_.receive_packet(as_server_.value().seal(bytes), game.now);
      of_use = client_.statistics().datagrams != before;
    } else {
      reply_.clear();
      router_.receive(bytes, {{std::byte{1}}}, game.now);
      if (reply_.size() > bytes.size()) {
        throw std::logic_error("a stranger got more than it sent");
      }
      of_use = kind == from_stranger && !reply_.empty();
    }
    if (!server_.ending()) {
      tick();
    }
    poses_.each(client_.render_tick(game.now) + 8, [](std::uint64_t, const client::Pose&) {});
    return of_use;
  }

  ServedGame game;

 private:
  void tick() {
    server_.receive(client_.take_output(), game.now);
    const std::string said = game.tick(server_);
    transcript_.receive(test::bytes_of(said));
    client_.receive(test::bytes_of(said), game.now);
  }

  protocol::Packet reply_;
  std::atomic<std::uint64_t> refused_{0};
  server::DatagramRouter router_{[this](protocol::Bytes packet, const server::DatagramPath&) {
                                   reply_.assign(packet.begin(), packet.end());
                                 },
                                 refused_};
  server::Session server_{game.host.state(), game.now, &game.verifier};
  client::Interpolation poses_;
  client::Session client_{
      "fuzz",
      {.join = protocol::Fields{},
       .on_snapshot = [this](const client::Replica& replica) { poses_.record(replica); },
       .udp = true}};
  test::Transcript transcript_;
  protocol::DtlsListener listener_{[this](std::string_view /*identity*/) {
    return transcript_.all<protocol::DatagramOffer>().at(0).key;
  }};
  std::optional<protocol::DtlsStream> as_client_;
  std::optional<protocol::DtlsStream> as_server_;
};

bool take_datagrams(std::string_view input) {
  TappedLane lane;
  bool all_of_use = true;
  for (const std::string_view piece : split_pieces(input)) {
    all_of_use &= !piece.empty() && lane.take(piece.front(), test::bytes_of(piece.substr(1)));
  }
  return all_of_use;
}

Inputs datagram_seeds() {
  using namespace protocol;
  const auto piece = [](char kind, Bytes bytes) {
    return kind + std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  ServedGame game;
  const Value push =
      to_value({"Push", {{"x", 1}}}, Use::input, game.simulation.applier().structs());
  const Input first{5, 2, {push}, 64, true, 1};
  const Input second{6, 3, {push}, 0, false, 2};
  ServerDatagram news{1, 0, 9, 0, Prediction{9, 8, "owned"}};
  for (const Entity entity : Query<Entity, With<Position>>(game.simulation.world()).entities()) {
    news.movers.push_back({entity.id(), {1000, 0, -2000}});
  }
  return {
      join_pieces(Inputs{piece(from_stranger, DtlsStream({"a", std::string(16, 'k')}).flight())}),
      join_pieces(
          Inputs{piece(from_client, encode_datagram(ClientDatagram{0, 0, {first}})),
                 piece(from_client, encode_datagram(ClientDatagram{1, 1, {first, second}}))}),
      join_pieces(Inputs{piece(from_server, encode_datagram(news)),
                         piece(from_server, encode_datagram(ServerDatagram{2}))})};
}

}  // namespace

const Target datagrams{"datagrams", take_datagrams, datagram_seeds};

}  // namespace orrery::fuzz
