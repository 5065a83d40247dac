// The operator's settings for the store, queues and a cluster.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <orrery/protocol/matches.hpp>

#include "store/seating.hpp"

namespace orrery::server {

struct MatchOptions {
  static constexpr double default_idle_seconds = 60;

  /// Its address. With none it is in the data directory, or else in memory.
  std::string store{};
  std::string store_file{};
  std::vector<QueueRule> queues{};
  /// Where clients find this server. A port of 0 stands for the one that it listens on.
  protocol::Destination advertised{};
  /// How long a world has to give up a lease, and how long a silent server counts as alive.
  double lease_seconds = 5;
  /// With none, only matches end for being empty. With 0, no world does.
  std::optional<double> idle_seconds{};
  std::size_t kept_finished = 100;
  /// It was draining before a reload.
  bool draining = false;
};

}  // namespace orrery::server
