// How long a checkpoint holds up the tick, beside one memcpy of the entities' ids and components.
#include <cstring>
#include <filesystem>

#include <fmt/format.h>

#include "application.hpp"
#include "base/log.hpp"
#include "persistence/durable_world.hpp"
#include "persistence/replayer.hpp"
#include "support/scratch.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using server::Clock;

template <class Work>
double seconds_of(const Work& work) {
  const server::TimePoint started = Clock::now();
  work();
  return std::chrono::duration<double>(Clock::now() - started).count();
}

std::size_t bytes_in_rows(const World& world) {
  std::size_t bytes = 0;
  for (const auto& archetype : world.storage().archetypes()) {
    bytes += archetype->size() * sizeof(Entity);
    for (const detail::Column& column : archetype->columns()) {
      bytes += archetype->size() * column.stride;
    }
  }
  return bytes;
}

}  // namespace

void checkpoint(Report& report) {
  const bool quick = report.quick();
  const Application application = simulations::application();
  const server::OpenOptions open{
      .simulation = {.overrides = {quick ? "heroes=100" : "heroes=100000",
                                   quick ? "targets=900" : "targets=900000"},
                     .built_in_scenes = application.scenes},
      .scene = "heroes"};
  const test::Scratch scratch;
  const std::string directory = scratch.path("world");
  server::Log log;
  server::DurableWorld kept(server::hold_directory(directory), application, open,
                            {.checkpoint_seconds = 0, .kept_checkpoints = 2}, log);
  const World& world = kept.simulation().world();
  for (int tick = 0; tick < 120; ++tick) {
    kept.simulation().tick();
  }

  const std::vector<char> rows(bytes_in_rows(world), 1);
  std::vector<char> copy(rows.size());
  double copying = 0;
  double paused = 0;
  double behind = 0;
  double restoring = 0;
  const auto plain_copy = [&] {
    kept.simulation().tick();
    copying += seconds_of([&] { std::memcpy(copy.data(), rows.data(), rows.size()); });
  };
  const auto save = [&] {
    kept.simulation().tick();
    paused += seconds_of([&] { kept.recorder().commit(Clock::now()); });
    behind = seconds_of([&] { kept.recorder().flush(); });
  };
  const auto disk = server::look_at_directory(directory);
  const auto restored_hash = [&] {
    server::Replayer replayer(*disk, application, open, log);
    restoring = seconds_of([&] { replayer.load(server::Replayer::latest); });
    return replayer.simulation().world().hash();
  };
  report.measure({.title = fmt::format("checkpoint: the tick's pause, for heroes with {} entities",
                                       world.size()),
                  .unit = "ms",
                  .scale = 1e3,
                  .warm_up_runs = 2,
                  .turns = quick ? 1 : 15,
                  .contenders = {{.name = "memcpy",
                                  .run = plain_copy,
                                  .result = [&] { return copy == rows ? world.hash() : 0; },
                                  .meter = [&] { return copying; }},
                                 {.name = "Orrery",
                                  .run = save,
                                  .result = restored_hash,
                                  .meter = [&] { return paused; }}},
                  .targets = {{"Orrery", costs_at_most, 2, "memcpy"}}});
  const auto size = std::filesystem::file_size(
      directory + '/' + server::Catalogue(*disk).checkpoints.back().checkpoint());
  report.add(
      Figure{"checkpoint: ids and components", "MB", static_cast<double>(rows.size()) / 1e6});
  report.add(Figure{"checkpoint: the file", "MB", static_cast<double>(size) / 1e6});
  report.add(Figure{"checkpoint: hashing and writing, on other threads", "ms", behind * 1e3});
  report.add(Figure{"checkpoint: restoring and checking", "ms", restoring * 1e3});
}

}  // namespace orrery::bench
