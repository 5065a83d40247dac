// What the user asked of a run.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <orrery/client/address.hpp>
#include <orrery/protocol/block.hpp>
#include <orrery/protocol/tls.hpp>

#include "lua/script.hpp"
#include "plan.hpp"
#include "tokens.hpp"

namespace orrery::bots {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct RunOptions {
  client::Address address;
  protocol::Encoding encoding = protocol::Encoding::packed;
  std::optional<protocol::TlsContext> tls;
  bool udp = false;
  std::string world;
  /// If there is one, the bots get their world from it, as players.
  std::string queue;
  Tokens tokens;
  /// The side of each bot's square view, which it places at random. None is the whole world.
  std::optional<double> view;
  /// The share of the bots that keep a replica.
  double decode = 1;
  /// The file of the library that players predict with, if any.
  std::string predictor;
  Seconds latency{};
  Seconds jitter{};

  std::vector<Script> scripts;
  /// For the scripts to read.
  std::map<std::string, std::string> parameters;
  std::uint32_t seed = 1;

  std::vector<Stage> stages;
  unsigned threads = 1;
  /// How long to wait for the server to come up.
  Seconds patience{};
};

}  // namespace orrery::bots
