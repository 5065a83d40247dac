// The test game on a real host, with no socket.
#pragma once

#include "base/log.hpp"
#include "network/connection_handler.hpp"
#include "runtime/host.hpp"
#include "server/players/game.hpp"

namespace orrery::fuzz {

struct ServedGame {
  static constexpr std::string_view scene = R"(modules = ["game"]
prefabs.unit = { Position = {}, Tally = {}, children.flag = { Position = [1, 0, 0] } }
spawners = [{ prefab = "unit", count = 3, circle = { radius = 20 } }]
)";
  static constexpr std::string_view secret = "a secret that only the fuzzers use";

  /// Runs a tick, and returns all that the handler has to say after it.
  std::string tick(server::ConnectionHandler& handler) {
    now += std::chrono::milliseconds(17);
    host.tick();
    host.state().collect();
    handler.check_deadlines(now);
    std::string said;
    for (auto output = handler.output(now); !output.empty(); output = handler.output(now)) {
      said.append(reinterpret_cast<const char*>(output.front().data()), output.front().size());
      handler.sent(output.front().size(), now);
    }
    return said;
  }

  static server::Log& log() {
    static server::Log one;
    return one;
  }

  Application application = game::application();
  server::Simulation simulation{{"game", "game", std::string(scene)}, application.modules, {}};
  server::Host host{
      simulation,
      application,
      {.network = {}, .replication = {}, .play = {}, .token_verifier = {}, .snapshot_rate = 60},
      log()};
  server::TokenVerifier verifier{std::string(secret), server::Role::player};
  server::TimePoint now;
};

}  // namespace orrery::fuzz
