// The `run` command: worlds that tick at a fixed rate, and the network that serves them.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include <orrery/server/server_main.hpp>

#include "matches/options.hpp"
#include "network/network.hpp"
#include "persistence/options.hpp"
#include "persistence/setup.hpp"
#include "players/options.hpp"
#include "players/token.hpp"
#include "replication/options.hpp"
#include "simulation/simulation.hpp"

namespace orrery::server {

class Reloader;

/// Each is empty if it was not given.
struct CredentialFiles {
  std::string certificate{};
  std::string key{};
  std::string token_secret{};
  std::string token_keys{};
  std::string admin_token{};
  std::string read_token{};
};

struct ServeOptions {
  NetworkOptions network;
  ReplicationOptions replication;
  PlayOptions play;
  TokenVerifier token_verifier;
  double snapshot_rate = 20;
  bool paused = false;
  CredentialFiles files{};
  /// Why no browser can match a value of --allow-host or --allow-origin.
  std::vector<std::string> useless_names{};
  /// `serve` sets these two. With no cluster, a world has nothing to do with the store.
  Cluster* cluster = nullptr;
  std::vector<std::string> drops{};
};

struct WatchOptions {
  bool enabled = false;
  double trial_seconds = 20;
  /// The whole command line, for the next version of the program.
  std::vector<std::string> arguments{};
  std::string settings_file{};
};

struct RunOptions {
  OpenOptions open;
  SaveOptions save;
  ServeOptions serve;
  std::size_t max_worlds = 64;
  bool wait_for_allocation = false;
  WatchOptions watch{};
  MatchOptions matches{};
  /// These start as if with `serve.paused`.
  std::set<std::string> paused_worlds{};
};

/// The whole number nearest to tick rate / snapshot rate, and at least 1.
inline unsigned ticks_per_snapshot(unsigned tick_rate, double snapshot_rate) {
  return std::max(1U, static_cast<unsigned>(std::lround(tick_rate / snapshot_rate)));
}

/// Returns true when the reloader asks for it, and false when `stop` is set or the server has had
/// its last match. If the first world cannot be loaded, or the last one fails, it throws what that
/// world threw.
bool serve(const Application& application, RunOptions options, const std::atomic<bool>& stop,
           Log& log, Reloader* reloader = nullptr);

}  // namespace orrery::server
