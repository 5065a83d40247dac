#include "schedule/system_step.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <orrery/ecs/detail/whereabouts.hpp>

#include "jobs/job_scope.hpp"
#include "jobs/rethrow.hpp"

namespace orrery::detail {

SystemStep::SystemStep(Workspace& workspace, Channels& channels, OrderedSystem system)
    : order_(std::move(system)),
      needs_(workspace, channels, order_),
      prefetcher_(workspace.world.storage()) {
  try {
    system_ = definition().make(needs_);
    has_rows_ = needs::has(system_->need(), needs::rows);
    by_spans_ = needs::has(system_->need(), needs::spans);
    needs_.seal(has_rows_);
  } catch (const Error& error) {
    throw Error("system '" + name() + "' " + error.what());
  }
  for (const QueryCore::Use& use : needs_.own.uses()) {
    prefetcher_.add_column(use.component);
    looks_ahead_ |= use.component == built_in::position && !by_spans_ && !needs_.indexes.empty();
  }
  for (const auto& [role, core] : needs_.others) {
    if (role == Role::lookup) {
      prefetcher_.add_lookup(core->uses().front().component);
    }
  }
  if (needs_.takes_jobs) {
    jobs_ = std::make_unique<Jobs>(takes_world() ? workspace.world.storage().safety() : job_safety_,
                                   workspace.pool);
  }
}

bool SystemStep::runs_alone() const {
  return takes_world() || definition().on_start != nullptr || definition().on_stop != nullptr;
}

bool SystemStep::enabled() const {
  return std::ranges::all_of(order_.nesting, &SystemDefinition::enabled);
}

bool SystemStep::due() const { return enabled() && tick() % order_.period == 0 && wanted_; }

void SystemStep::begin(Phase phase) {
  if (phase != order_.phase) {
    return;
  }
  wanted_ = true;
  try {
    for (const SystemDefinition* entry : order_.nesting) {
      if (entry->condition != nullptr && due()) {
        const WhereaboutsScope scope("the condition of", entry->name, tick());
        wanted_ = entry->condition(needs_.workspace.world);
      }
    }
  } catch (...) {
    rethrow_from_system(name(), tick());
  }
}

SystemReport SystemStep::report() const {
  return {name(),
          definition().group,
          enabled(),
          runs_,
          Clock::duration(time_.load()),
          Clock::duration(earlier_time_ + time_.load())};
}

void SystemStep::create() {
  if (!std::exchange(needs_.memory.created, true)) {
    call(definition().on_create);
  }
}

void SystemStep::destroy() {
  set_running(false);
  call(definition().on_destroy);
}

void SystemStep::set_running(bool running) {
  if (std::exchange(needs_.memory.running, running) != running) {
    call(running ? definition().on_start : definition().on_stop);
  }
}

void SystemStep::call(Hook hook) const {
  try {
    if (hook != nullptr) {
      const WhereaboutsScope scope("a hook of system", name(), tick());
      hook(needs_.workspace.world);
    }
  } catch (...) {
    rethrow_from_system(name(), tick());
  }
}

bool SystemStep::requirements_met() {
  return std::ranges::all_of(needs_.others, [&](const SystemNeeds::OtherQuery& other) {
    other.core->selection().set_written_since(needs_.memory.last_version);
    return (other.role != Role::requirement && other.role != Role::singleton) ||
           !other.core->selection().empty();
  });
}

void SystemStep::prepare(std::vector<Rows>& pieces) {
  ran_ = false;
  if (enabled() && !due()) {
    return;
  }
  const bool was_running = needs_.memory.running;
  set_running(enabled() && requirements_met());
  // A hook may have taken away what the system requires.
  if (!needs_.memory.running || (!was_running && !requirements_met())) {
    return;
  }
  const Clock::time_point started = Clock::now();
  World& world = needs_.workspace.world;
  if (!was_running && definition().on_start != nullptr) {
    std::ranges::for_each(needs_.indexes, &SpatialIndex::refresh);
  }
  // Before the system takes its version, so that its next run hears of its own writes.
  for (Observer& observer : needs_.observers) {
    observer.refresh();
  }
  version_ = world.storage().next_loop_version();
  random_ = Random(world.settings().seed).fork(world.time().tick).fork(hash_name(name()));
  join_queries(takes_world() ? 0 : version_);
  for (DeferredCommands* commands : needs_.buffers) {
    commands->tick = world.time().tick;
  }
  system_->prepare();
  if (has_rows_ && !needs_.serial) {
    needs_.own.split(pieces);
  } else {
    pieces.push_back({nullptr, 0, 1});
  }
  ran_ = true;
  ++runs_;
  earlier_time_ += time_.exchange(0);
  add_time(Clock::now() - started);
}

void SystemStep::join_queries(std::uint64_t version) {
  Safety& safety = takes_world() ? needs_.own.storage().safety() : job_safety_;
  if (has_rows_) {
    needs_.own.join_system(safety, needs_.memory.last_version, version);
  }
  for (const auto& [role, core] : needs_.others) {
    core->join_system(safety, needs_.memory.last_version, version);
  }
}

void SystemStep::run(const Rows& piece, unsigned lane) {
  // A job may be what ticks this world.
  const JobScope scope(false);
  const WhereaboutsScope whereabouts("system", name(), tick());
  try {
    if (!has_rows_) {
      run_task(piece, lane);
    } else if (piece.chunk == nullptr) {
      run_serially(lane);
    } else {
      needs_.own.selection().each_run(piece, [&](const Rows& rows) { run_rows(rows, lane); });
    }
    if (const std::string job = jobs_ ? jobs_->abandon() : ""; !job.empty()) {
      throw Error("it returned before job '" + job + "' was complete");
    }
  } catch (...) {
    rethrow_from_system(name(), tick());
  }
}

// Each entity sees what was done for those before it, so their order must not be the layout's.
void SystemStep::run_serially(unsigned lane) {
  Selection& selection = needs_.own.selection();
  if (by_spans_) {
    selection.each_run([&](const Rows& rows) { run_rows(rows, lane); });
    return;
  }
  const EntityTable& entities = needs_.own.storage().entities();
  pending_.assign((entities.indices() / 64) + 1, 0);
  selection.each_run([&](const Rows& rows) {
    for (const Entity entity : std::span(rows.chunk->entities, rows.end).subspan(rows.begin)) {
      pending_[entity.index() / 64] |= std::uint64_t{1} << (entity.index() % 64);
    }
  });
  for (std::uint32_t word = 0; word < pending_.size(); ++word) {
    for (std::uint64_t bits = pending_[word]; bits != 0; bits &= bits - 1) {
      const std::uint32_t index = (64 * word) + static_cast<std::uint32_t>(std::countr_zero(bits));
      if (const Location where = selection.locate(entities.at(index)); where.chunk != nullptr) {
        run_rows({where.chunk, where.row, where.row + 1}, lane);
      }
    }
  }
}

void SystemStep::run_rows(const Rows& rows, unsigned lane) {
  needs_.own.mark_written(rows, version_);
  const std::byte* column = looks_ahead_ ? rows.chunk->array_of(built_in::position) : nullptr;
  const std::span positions(reinterpret_cast<const Position*>(column),
                            column != nullptr ? rows.end : 0);
  if (by_spans_ || !prefetcher_.worthwhile()) {
    run_task(rows, lane, positions);
    return;
  }
  for (Rows batch = rows; batch.begin < rows.end; batch.begin = batch.end) {
    batch.end = std::min(batch.begin + LookupPrefetcher::batch_rows, rows.end);
    prefetcher_.prefetch(batch, rows.end);
    run_task(batch, lane, positions);
  }
}

void SystemStep::run_task(const Rows& rows, unsigned lane, std::span<const Position> positions) {
  static constexpr Entity nobody;
  Workspace& workspace = needs_.workspace;
  const Time& time = workspace.world.time();
  Arena& temp = workspace.temps[lane];
  const Task task{.rows = rows,
                  .entities = rows.chunk != nullptr ? rows.chunk->entities : &nobody,
                  .positions = positions,
                  .lane = lane,
                  .by_spans = by_spans_,
                  .time = {time.tick, time.dt * static_cast<float>(order_.period)},
                  .random = random_,
                  .temp = &temp,
                  .allocators = {&temp, &workspace.tick_memory, &workspace.persistent_memory},
                  .jobs = jobs_.get()};
  if (workspace.wide) {
    system_->run_wide(task);
  } else {
    system_->run_baseline(task);
  }
}

void SystemStep::add_time(Clock::duration time) {
  time_.fetch_add(time.count(), std::memory_order_relaxed);
}

void SystemStep::finish() {
  if (!ran_) {
    return;
  }
  needs_.memory.last_version = takes_world() ? needs_.own.storage().version() : version_;
  if (needs_.outputs.empty() && needs_.buffers.empty()) {
    return;
  }
  const Clock::time_point started = Clock::now();
  for (SystemNeeds::Output& output : needs_.outputs) {
    std::vector<std::byte>& bytes = output.channel->bytes;
    const auto records = output.records.sorted();
    if (const std::size_t size = bytes.size() + (records.size() * output.value_size);
        2 * size > bytes.capacity()) {
      bytes.reserve(std::max<std::size_t>(4 * size, 4096));
    }
    for (const auto& record : records) {
      const std::byte* value = output.records.bytes(record);
      bytes.insert(bytes.end(), value, value + output.value_size);
    }
    output.records.clear();
  }
  reclaim_temporary_ids();
  add_time(Clock::now() - started);
}

void SystemStep::reclaim_temporary_ids() {
  Storage& storage = needs_.own.storage();
  for (DeferredCommands* commands : needs_.buffers) {
    if (commands->buffer.empty()) {
      continue;
    }
    const std::uint64_t salt = random_.fork(~static_cast<std::uint64_t>(commands->point)).bits();
    if (takes_world()) {
      reclaim_all_ids(commands->buffer, storage, version_, salt);
    }
    for (const Access& access : needs_.accesses) {
      if (access.writes && !access.name.empty()) {
        commands->buffer.reclaim_ids(storage, *static_cast<const ComponentType*>(access.what),
                                     version_, salt);
      }
    }
  }
}

void SystemStep::discard() {
  reclaim_temporary_ids();
  for (SystemNeeds::Output& output : needs_.outputs) {
    output.records.clear();
  }
  if (jobs_) {
    jobs_->abandon();
  }
}

}  // namespace orrery::detail
