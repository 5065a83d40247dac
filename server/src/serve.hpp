// The `run` command: the fixed-rate tick loop, with clients. The calling thread is the tick thread.
#pragma once

#include <atomic>

#include <orrery/server/server_main.hpp>

#include "network/network.hpp"
#include "play/options.hpp"
#include "play/token.hpp"
#include "replication/options.hpp"
#include "simulation.hpp"

namespace orrery::server {

class Recorder;

struct ServeOptions {
  NetworkOptions network;
  ReplicationOptions replication;
  PlayOptions play;
  Gate gate;
  double snapshot_rate = 20;
};

/// The whole number nearest to tick rate / snapshot rate, and at least 1.
unsigned ticks_per_snapshot(unsigned tick_rate, double snapshot_rate);

/// Returns when `stop` is set.
void serve(Simulation& simulation, const Application& application, const ServeOptions& options,
           const std::atomic<bool>& stop, Log& log, Recorder* recorder = nullptr);

}  // namespace orrery::server
