// What a client sends, through a session and into the world. A tick runs after each piece.
#include <orrery/ecs/error.hpp>

#include "network/session.hpp"
#include "served_game.hpp"
#include "simulation/entry_applier.hpp"
#include "support/frames.hpp"
#include "target.hpp"

namespace orrery::fuzz {
namespace {

bool serve_client(std::string_view input) {
  ServedGame game;
  server::Session session(game.host.state(), game.now, &game.verifier);
  // Whatever it is sent, the server's own frames must be sound.
  test::Transcript replies;
  try {
    for (const std::string_view piece : split_pieces(input)) {
      if (session.wants_input()) {
        session.receive(test::bytes_of(piece), game.now);
      }
      replies.receive(test::bytes_of(game.tick(session)));
    }
  } catch (const Error& error) {
    if (!std::string_view(error.what()).ends_with("sabotage")) {
      throw;
    }
  }
  return session.complaint().empty() && !replies.all<protocol::Snapshot>().empty();
}

template <class... Messages>
std::string frames_of(const Messages&... messages) {
  Inputs pieces;
  for (const protocol::Frame& frame : {protocol::encode(messages)...}) {
    pieces.emplace_back(reinterpret_cast<const char*>(frame.data()), frame.size());
  }
  return join_pieces(pieces);
}

Inputs client_seeds() {
  using namespace protocol;
  ServedGame game;
  const auto value = [&](Use use, const Struct& named) {
    return to_value(named, use, game.simulation.applier().structs());
  };
  const View near{.width = 40, .depth = 40, .tier = 1, .components = {"Position"}};
  const std::string token = server::mint_token(
      {server::Role::service}, std::chrono::sys_days(std::chrono::year(2200) / 1 / 1),
      std::string(ServedGame::secret));
  return {
      frames_of(Hello{.capabilities = 0}, Ack{}, Ping{1, 2},
                SetViews{1, {near, {.follow = Entity(2, 1).id()}}}, Resync{{0, 1}}, Resync{}),
      frames_of(Hello{}, Ack{}, FetchAsset{std::string(asset_hash_digits, 'a'), 1, 2}),
      frames_of(Hello{.client = "player"}, Join{value(Use::join, {"Badge", {{"team", 1}}})}, Ack{},
                Input{5, 2, {value(Use::input, {"Push", {{"x", 1}}})}},
                protocol::Commands{1,
                                   {value(Use::command, {"Spawn", {{"label", "a"}}}),
                                    value(Use::command, {"Order"}), value(Use::command, {"Add"})}},
                Ping{}, Leave{}, Ping{}),
      frames_of(Hello{.token = token}, Join{.service = "feed"}, Ack{},
                protocol::Commands{
                    1, {value(Use::service_command, {"Report", {{"key", "bus"}}, {{}, {}}})}},
                Ping{})};
}

}  // namespace

const Target client_frames{"client_frames", serve_client, client_seeds};

}  // namespace orrery::fuzz
