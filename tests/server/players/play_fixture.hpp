// The test game, served to real client sessions with no socket, a tick at a time.
#pragma once

#include <deque>
#include <optional>

#include <gmock/gmock.h>

#include "base/log.hpp"
#include "network/session.hpp"
#include "runtime/host.hpp"
#include "server/players/game.hpp"
#include "session.hpp"
#include "simulation/entry_applier.hpp"
#include "support/frames.hpp"
#include "support/throws.hpp"

namespace orrery::test {

using protocol::Outcome;
using protocol::Reason;

inline const std::string token_secret(32, 's');

inline std::string token_for(const server::TokenClaims& pass, int seconds = 600,
                             const std::string& secret = token_secret) {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  return server::mint_token(pass, now + std::chrono::seconds(seconds), secret);
}

inline client::Options as_player(std::string name = "ann", int team = 0) {
  return {.join = protocol::Fields{{"name", std::move(name)}, {"team", team}}};
}

inline client::Options as_service(std::string name = "feed") {
  return {.token = token_for({server::Role::service}), .service = std::move(name)};
}

inline server::ServeOptions game_options() {
  return {.network = {},
          .replication = {},
          .play = {.grace_seconds = 1},
          .token_verifier = {token_secret}};
}

class PlayFixture : public testing::Test {
 protected:
  struct Peer {
    explicit Peer(client::Options options) : client("test", listening(std::move(options))) {}

    client::Participant* operator->() { return &client.participant(); }
    [[nodiscard]] Entity entity() const {
      return std::bit_cast<Entity>(client.participant().entity());
    }
    /// The client notices that its link is gone. The server does not, while the result is kept.
    std::unique_ptr<server::Session> cut() {
      client.restart();
      return std::move(server);
    }

    std::unique_ptr<server::Session> server;
    client::Session client;
    std::vector<protocol::Answer> answers;
    std::vector<std::pair<std::uint64_t, protocol::Struct>> events;
    std::optional<protocol::Goodbye> goodbye;
    bool sends = true;
    bool reads = true;

   private:
    client::Options listening(client::Options options) {
      options.on_answer = [this](const protocol::Answer& answer) { answers.push_back(answer); };
      options.on_event = [this](std::uint64_t tick, const protocol::Struct& event) {
        events.emplace_back(tick, event);
      };
      return options;
    }
  };

  explicit PlayFixture(const server::ServeOptions& options = game_options())
      : verifier(options.token_verifier), host(simulation, application, options, log) {}

  std::vector<std::byte> drain(server::Session& session) const {
    std::vector<std::byte> bytes;
    while (!session.output(now).empty()) {
      const protocol::Bytes next = session.output(now).front();
      bytes.insert(bytes.end(), next.begin(), next.end());
      session.sent(next.size(), now);
    }
    return bytes;
  }

  void exchange(Peer& peer) const {
    const auto send = [&] {
      if (peer.server && peer.sends && peer.server->wants_input()) {
        peer.server->receive(peer.client.take_output(), now);
      }
    };
    send();
    try {
      if (peer.server && peer.reads) {
        peer.client.receive(drain(*peer.server), now);
      }
    } catch (const protocol::ProtocolError& error) {
      peer.goodbye = {error.reason(), error.what()};
      peer.cut();
    }
    send();
  }

  void tick() {
    now += std::chrono::microseconds(16'667);
    host.tick();
    host.state().collect();
  }

  /// By default, for one snapshot.
  void step(int ticks = 3) {
    const auto exchange_all = [this] {
      std::ranges::for_each(peers, [this](Peer& peer) { exchange(peer); });
    };
    for (exchange_all(); ticks > 0; --ticks) {
      tick();
      exchange_all();
    }
  }

  void link(Peer& peer) {
    peer.server = std::make_unique<server::Session>(host.state(), now, &verifier);
  }

  /// Returns once it has been admitted and has had a snapshot, or has been turned away.
  Peer& connect(client::Options options = as_player()) {
    Peer& peer = peers.emplace_back(std::move(options));
    link(peer);
    step(6);
    return peer;
  }

  protocol::Answer ask(Peer& peer, const protocol::Struct& command) {
    const std::uint64_t sequence = peer->send(command);
    step();
    EXPECT_EQ(peer->unanswered(), 0U);
    EXPECT_EQ(peer.answers.at(peer.answers.size() - 1).sequence, sequence);
    return peer.answers.back();
  }

  Application application = game::application();
  server::Simulation simulation{
      server::find_scene("", application.scenes), application.modules, {.threads = 2}};
  World& world = simulation.world();
  server::Log log;
  server::TokenVerifier verifier;
  server::Host host;
  server::TimePoint now;
  std::deque<Peer> peers;
};

inline auto ended_with(Reason reason, const std::string& detail = "") {
  return testing::Optional(testing::FieldsAre(reason, testing::HasSubstr(detail), testing::_));
}

}  // namespace orrery::test
