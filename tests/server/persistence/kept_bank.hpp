// The bank in a data directory, driven as a server would drive it.
#pragma once

#include "base/log.hpp"
#include "persistence/durable_world.hpp"
#include "server/persistence/bank.hpp"
#include "server/persistence/memory_disk.hpp"

namespace orrery::test {

struct BankOptions {
  Application application = bank::application();
  server::OpenOptions open{};
  /// A checkpoint every 6 ticks and a hash every 3. Only `flush` syncs, so that runs repeat.
  server::SaveOptions save{.checkpoint_seconds = 0.099,
                           .hash_seconds = 0.049,
                           .kept_checkpoints = 100,
                           .sync_milliseconds = 3'600'000,
                           .retry = {}};
  server::SaveThreads* threads = nullptr;
};

class KeptBank {
 public:
  explicit KeptBank(std::unique_ptr<server::Disk> disk, BankOptions options = {})
      : options_(with_scenes(std::move(options))),
        world_(std::move(disk), options_.application, options_.open, options_.save, log_,
               options_.threads) {}

  void run_to(std::uint64_t last) {
    while (tick() < last) {
      bank::play_tick(simulation());
      recorder().commit(server::Clock::now());
      recorder().flush();
    }
  }

  server::Simulation& simulation() { return world_.simulation(); }
  server::Recorder& recorder() { return world_.recorder(); }
  std::uint64_t tick() { return simulation().world().time().tick; }
  std::uint64_t hash() { return simulation().world().hash(); }

 private:
  static BankOptions with_scenes(BankOptions options) {
    options.open.simulation.built_in_scenes = options.application.scenes;
    return options;
  }

  server::Log log_;
  BankOptions options_;
  server::DurableWorld world_;
};

/// What the script gives at each tick, with no disk anywhere near.
inline std::uint64_t bank_hash_at(std::uint64_t tick) {
  static const std::vector<std::uint64_t> hashes = [] {
    const Application application = bank::application();
    server::Simulation simulation(server::find_scene("", application.scenes), application.modules,
                                  {});
    std::vector<std::uint64_t> all;
    for (int count = 0; count <= 60; ++count) {
      all.push_back(simulation.world().hash());
      bank::play_tick(simulation);
    }
    return all;
  }();
  return hashes.at(tick);
}

/// The files of a server that was killed at this tick.
inline MemoryDisk::Files bank_killed_at(std::uint64_t tick, BankOptions options = {}) {
  MemoryDisk disk;
  KeptBank(disk.open(), std::move(options)).run_to(tick);
  return disk.files();
}

inline MemoryDisk::Files bank_stopped_at(std::uint64_t tick) {
  MemoryDisk disk;
  KeptBank bank(disk.open());
  bank.run_to(tick);
  bank.recorder().close();
  return disk.files();
}

}  // namespace orrery::test
