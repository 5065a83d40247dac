#include <algorithm>
#include <set>
#include <tuple>

#include <orrery/ecs/detail/declaration_warnings.hpp>
#include <orrery/ecs/detail/resources.hpp>
#include <orrery/ecs/detail/trace.hpp>
#include <orrery/ecs/schedule.hpp>

#include "diagnostics/world_log.hpp"
#include "jobs/parallel_playback.hpp"
#include "jobs/rethrow.hpp"
#include "schedule/plan.hpp"
#include "spatial/transform_update.hpp"

namespace orrery {

using detail::DeferredCommands;
using detail::Phase;

struct Schedule::State {
  detail::Workspace workspace;
  detail::TransformUpdate transforms;
  std::unique_ptr<detail::Plan> plan{};
  std::uint64_t skipped_commands = 0;
  bool ticking = false;
  std::vector<detail::KeyedRecords*> to_sort{};
  detail::ParallelPlayback playback{workspace.world.storage(), workspace.pool};
  detail::WorldLog& log = workspace.world.extension<detail::WorldLog>();

  void update_transforms() {
    const detail::Trace::Scope span("transforms");
    transforms.run(workspace.memory.transforms_version);
  }

  void update_transforms_in_tick() {
    const detail::Stopwatch watch(workspace.times.transforms);
    update_transforms();
  }

  void sort_commands(Playback point) {
    constexpr std::size_t worth_a_thread = 512;
    to_sort.clear();
    for (DeferredCommands& commands : workspace.memory.deferred) {
      if (commands.point == point && commands.buffer.records_.size() >= worth_a_thread) {
        to_sort.push_back(&commands.buffer.records_);
      }
    }
    if (to_sort.empty()) {
      return;
    }
    const detail::Stopwatch watch(workspace.times.sorting);
    workspace.pool.parallel_for(
        to_sort.size(), [this](std::size_t index, unsigned /*lane*/) { to_sort[index]->sorted(); });
  }

  // Commands from an earlier tick go first, so that it does not matter which schedule recorded
  // them.
  void play(Playback point) {
    sort_commands(point);
    for (const bool fresh : {false, true}) {
      for (DeferredCommands& commands : workspace.memory.deferred) {
        if (commands.point != point || commands.buffer.empty() ||
            (commands.tick == workspace.world.time().tick) != fresh) {
          continue;
        }
        try {
          const detail::Trace::Scope span("playback");
          const detail::Stopwatch watch(workspace.times.systems[commands.system].playback);
          skipped_commands += commands.buffer.apply_all(workspace.world, playback);
          commands.buffer.clear();
        } catch (...) {
          detail::rethrow_from_system(commands.system, workspace.world.time().tick);
        }
        if (workspace.probe.played) {
          workspace.probe.played(commands.system);
        }
      }
    }
  }

  void play_delayed() {
    auto& delayed = workspace.memory.delayed;
    while (!delayed.empty() && delayed.begin()->first <= workspace.world.time().tick) {
      const detail::Trace::Scope span("playback");
      try {
        skipped_commands +=
            delayed.extract(delayed.begin()).mapped().apply_all(workspace.world, playback);
      } catch (const Error& error) {
        throw Error("a delayed command failed: " + std::string(error.what()) + " (at tick " +
                    std::to_string(workspace.world.time().tick) + ")");
      }
      if (workspace.probe.changed) {
        workspace.probe.changed("the delayed commands");
      }
    }
  }

  void run(Phase phase) {
    if (!plan->stages(phase).empty()) {
      update_transforms_in_tick();
      plan->run(phase);
    }
  }

  void run_groups() {
    plan->begin_tick();
    play(Playback::begin_initialization);
    run(Phase::initialization);
    play(Playback::end_initialization);
    play(Playback::begin_simulation);
    run(Phase::simulation);
    play_delayed();
    play(Playback::end_simulation);
    play(Playback::begin_presentation);
    run(Phase::presentation);
    update_transforms_in_tick();
  }

  void drop_spent_buffers() const {
    workspace.memory.deferred.remove_if([](const DeferredCommands& commands) {
      return !commands.in_use && commands.buffer.empty();
    });
  }

  void require_between_ticks() const {
    if (ticking) {
      throw Error("a schedule cannot be changed or ticked from inside its own tick");
    }
  }
};

Schedule::Schedule(World& world, JobPool& pool, const Module& module, Simd simd)
    : world_(&world),
      state_(new State{
          {world, *world.memory_, pool, instruction_set(simd) != instruction_set(Simd::scalar)},
          {world.storage(), pool}}) {
  for (detail::Arena& temp : state_->workspace.temps) {
    // Which lane first needs its memory, and in which tick, is up to the threads.
    std::ignore = temp.allocate(1);
    temp.rewind();
    temp.bar_jobs();
  }
  replace(module);
}

Schedule::~Schedule() = default;

void Schedule::tick() {
  state_->require_between_ticks();
  world_->storage().tidy();
  world_->resources().build_caches();
  state_->workspace.tick_memory.unlocked().rewind();
  ++world_->time_.tick;
  ++state_->workspace.times.ticks;
  state_->ticking = true;
  try {
    state_->run_groups();
  } catch (...) {
    state_->ticking = false;
    state_->plan->discard();
    for (DeferredCommands& commands : world_->memory_->deferred) {
      commands.buffer.clear();
    }
    state_->log.flush(world_->time().tick);
    throw;
  }
  state_->ticking = false;
  state_->drop_spent_buffers();
  state_->log.flush(world_->time().tick);
}

void Schedule::update_transforms() { state_->update_transforms(); }

void Schedule::update_indexes() {
  state_->require_between_ticks();
  for (const auto& kept : state_->workspace.indexes) {
    if (const auto index = kept.lock()) {
      index->refresh();
    }
  }
  world_->resources().build_caches();
}

const Module& Schedule::module() const { return state_->plan->module(); }

void Schedule::replace(const Module& module) {
  state_->require_between_ticks();
  auto old = std::make_unique<detail::Plan>(state_->workspace, module);
  std::swap(old, state_->plan);

  std::set<std::string_view> kept;
  for (const detail::SystemStep* system : state_->plan->systems()) {
    kept.insert(system->name());
  }
  for (detail::SystemStep* system : old ? old->systems() : std::span<detail::SystemStep* const>{}) {
    if (!kept.contains(system->name())) {
      system->destroy();
      world_->memory_->systems.erase(system->name());
    }
  }
  old.reset();
  state_->drop_spent_buffers();
  for (detail::SystemStep* system : state_->plan->systems()) {
    system->create();
  }
}

void Schedule::set_enabled(std::string_view name, bool enabled) {
  state_->require_between_ticks();
  state_->plan->module().find(name).enabled(enabled);
}

std::vector<SystemReport> Schedule::systems() const {
  std::vector<SystemReport> reports;
  for (const detail::SystemStep* system : state_->plan->systems()) {
    reports.push_back(system->report());
  }
  return reports;
}

std::vector<std::vector<std::string>> Schedule::stages() const {
  std::vector<std::vector<std::string>> names;
  for (const Phase phase : {Phase::initialization, Phase::simulation, Phase::presentation}) {
    for (const detail::Plan::Stage& stage : state_->plan->stages(phase)) {
      names.emplace_back();
      for (const detail::Step* step : stage) {
        names.back().push_back(step->name());
      }
    }
  }
  return names;
}

std::vector<std::string> Schedule::warnings() const {
  std::vector<std::string> all;
  for (const ComponentType* type : world_->storage().registry().types()) {
    detail::warn_of_undeclared_members(*type, all);
  }
  for (const detail::SystemStep* system : state_->plan->systems()) {
    all.insert(all.end(), system->warnings().begin(), system->warnings().end());
  }
  return all;
}

std::uint64_t Schedule::skipped_commands() const { return state_->skipped_commands; }

}  // namespace orrery
