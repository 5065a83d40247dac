// One way to send the swarm scene to clients, with a simulation of its own, for the benchmarks.
#pragma once

#include <cstdint>
#include <ctime>
#include <memory>
#include <span>
#include <string>

#include <orrery/protocol/block.hpp>
#include <orrery/protocol/view.hpp>

#include "application.hpp"
#include "simulation/simulation.hpp"

namespace orrery::bench {

inline double thread_cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
}

class Replicator {
 public:
  explicit Replicator(std::size_t movers)
      : swarm_(server::find_scene("swarm", application_.scenes), application_.modules,
               {.overrides = {"movers=" + std::to_string(movers)}}) {}
  Replicator(const Replicator&) = delete;
  Replicator& operator=(const Replicator&) = delete;
  virtual ~Replicator() = default;

  /// Runs three ticks, which are not counted, and then a snapshot.
  void advance() {
    for (int tick = 0; tick < 3; ++tick) {
      swarm_.tick();
    }
    snapshot();
  }

  /// The world's hash, plus the number of movers that the first client has wrong.
  std::uint64_t result() { return swarm_.world().hash() + mistakes(); }

  // All snapshots so far, for all clients.
  double cpu_seconds = 0;
  double bytes = 0;

 protected:
  virtual void snapshot() = 0;
  virtual std::uint64_t mistakes() = 0;
  server::Simulation& swarm() { return swarm_; }

 private:
  Application application_ = simulations::application();
  server::Simulation swarm_;
};

/// With no views, one client sees everything. Null if Node or the package is missing.
std::shared_ptr<Replicator> colyseus(std::size_t movers, bool quantised,
                                     std::span<const protocol::View> views);

}  // namespace orrery::bench
