#include "agents/stepper.hpp"

#include "agents/describing.hpp"
#include "agents/movement.hpp"
#include "agents/steering.hpp"
#include "agents/tracking.hpp"

namespace orrery::navigation::detail {

Stepper::Stepper(World& world, JobPool& pool)
    : step_{.world = &world, .pool = &pool},
      planner_(step_),
      newcomers_(world),
      pathless_(world),
      former_(world.storage(),
              {.has = {world.storage().registry().id_of(component_type<Wayfinding>)},
               .lacks = {world.storage().registry().id_of(component_type<Agent>)}}),
      agents_(world.storage(), core::make_filter<With<Position, Agent, Wayfinding, PathPoint>>(
                                   world.storage().registry())) {
  world.resources().declare(Resource<NavigationState>::type);
  step_.findings.resize(pool.threads());
}

void Stepper::step(float dt) {
  adopt_agents();
  begin(dt);
  const std::uint64_t version = step_.world->storage().next_loop_version();
  list_pieces(version);
  JobPool& pool = *step_.pool;
  pool.parallel_for(step_.pieces.size(), [&](std::size_t index, unsigned lane) {
    track_agents(step_, step_.pieces[index], step_.findings[lane]);
  });
  report_faults();
  planner_.plan();

  Bands watched;
  for (const Findings& findings : step_.findings) {
    watched.merge(findings.watched);
  }
  if (CongestionMeter::is_due(step_)) {
    watched.mark(0, max_coordinate);
  }
  pool.parallel_for(step_.pieces.size(), [&](std::size_t index, unsigned lane) {
    describe_agents(step_, step_.pieces[index], watched, step_.findings[lane]);
  });
  neighbours_.build(step_);
  const std::span<const Body> bodies = neighbours_.bodies();
  congestion_.measure(step_, bodies);
  constexpr std::size_t job_size = 256;
  pool.parallel_for(
      (bodies.size() + job_size - 1) / job_size, [&](std::size_t job, unsigned /*lane*/) {
        steer_agents(
            step_, neighbours_,
            bodies.subspan(job * job_size, std::min(job_size, bodies.size() - (job * job_size))));
      });
  pool.parallel_for(step_.batches.size() - 1, [&](std::size_t batch, unsigned /*lane*/) {
    for (std::size_t index = step_.batches[batch]; index < step_.batches[batch + 1]; ++index) {
      move_agents(step_, step_.pieces[index], version);
    }
  });
  ++step_.state->steps;
}

void Stepper::adopt_agents() {
  World& world = *step_.world;
  for (const Entity entity : newcomers_.entities()) {
    world.add<Wayfinding>(entity);
  }
  for (const Entity entity : pathless_.entities()) {
    world.add<PathPoint>(entity);
  }
  std::vector<Entity> former;
  former_.each_run([&](const core::Rows& rows) {
    std::ranges::copy(rows.entities(), std::back_inserter(former));
  });
  std::ranges::sort(former);
  for (const Entity entity : former) {
    world.remove<Wayfinding>(entity);
    world.remove<PathPoint>(entity);
  }
}

void Stepper::begin(float dt) {
  World& world = *step_.world;
  step_.state = &*Resource<NavigationState>(world);
  step_.grounds = &*Cache<Grounds>(world);
  step_.grounds->refresh();
  step_.narrow_radius = step_.grounds->narrow_radius();
  step_.narrow_ground = step_.grounds->for_radius(0);
  const auto* settings = world.find<NavigationSettings>(world.holder<NavigationSettings>());
  step_.settings = settings != nullptr ? *settings : NavigationSettings{};
  step_.settings.search_budget = std::max(step_.settings.search_budget, 1U);
  const auto rate = static_cast<float>(std::max(step_.settings.avoidance_rate, 1U));
  step_.dt = dt;
  step_.period = static_cast<std::uint32_t>(std::max((1 / (rate * dt)) + 0.01F, 1.F));
  step_.interval = static_cast<float>(step_.period) * dt;
  for (Findings& findings : step_.findings) {
    findings.waiting.clear();
    findings.alone.clear();
    findings.faults.clear();
    findings.fields = {};
    findings.watched = {};
    findings.sights = 0;
    findings.seen = 0;
  }
  find_changes();
}

void Stepper::find_changes() {
  NavigationState& state = *step_.state;
  step_.changes.clear();
  step_.last_fingerprint = std::exchange(state.ground_fingerprint, step_.grounds->fingerprint());
  if (step_.last_fingerprint == state.ground_fingerprint) {
    return;
  }
  std::vector<Patch> differing;
  std::ranges::set_symmetric_difference(state.patches, step_.grounds->patches(),
                                        std::back_inserter(differing), {}, &Patch::fingerprint,
                                        &Patch::fingerprint);
  state.patches = step_.grounds->patches();
  // Each path is tested against each change, so many are taken as one.
  constexpr std::size_t max_changes = 128;
  for (const Patch& patch : differing) {
    if (differing.size() <= max_changes || step_.changes.empty()) {
      step_.changes.emplace_back();
    }
    step_.changes.back().take_in(patch.area.low);
    step_.changes.back().take_in(patch.area.high);
  }
  // A mesh's fields go by the numbers of its polygons, which have changed.
  for (SharedField& field : state.fields) {
    if (step_.grounds->grid() == nullptr) {
      field = {};
    }
  }
}

void Stepper::list_pieces(std::uint64_t version) {
  core::Registry& registry = step_.world->storage().registry();
  const core::ComponentId agent = registry.id_of(component_type<Agent>);
  const core::ComponentId way = registry.id_of(component_type<Wayfinding>);
  const core::ComponentId path = registry.id_of(component_type<PathPoint>);
  const core::ComponentId destination = registry.id_of(component_type<Destination>);
  const core::ComponentId follow = registry.id_of(component_type<Follow>);
  step_.pieces.clear();
  step_.batches.clear();
  std::uint32_t count = 0;
  agents_.each_run([&](const core::Rows& run) {
    const core::Location first{run.chunk, 0};
    for (const core::ComponentId written : {agent, way, path}) {
      run.mark_written(written, version);
    }
    for (std::uint32_t begin = run.begin; begin < run.end;) {
      const std::uint32_t end =
          std::min(((begin / Piece::max_rows) + 1) * Piece::max_rows, run.end);
      const Piece* last = step_.pieces.empty() ? nullptr : &step_.pieces.back();
      if (last == nullptr || last->rows.chunk != run.chunk ||
          last->rows.begin / Piece::max_rows != begin / Piece::max_rows) {
        step_.batches.push_back(step_.pieces.size());
      }
      step_.pieces.push_back({{run.chunk, begin, end},
                              count,
                              0,
                              value_at<Position>(first, core::built_in::position),
                              value_at<Agent>(first, agent),
                              value_at<Wayfinding>(first, way),
                              first.find(path),
                              value_at<const Destination>(first, destination),
                              value_at<const Follow>(first, follow)});
      count += end - begin;
      begin = end;
    }
  });
  step_.batches.push_back(step_.pieces.size());
  step_.attendance.resize(count);
  step_.bodies.resize(count);
}

void Stepper::report_faults() {
  faults_.begin();
  for (const Findings& findings : step_.findings) {
    for (const auto& [entity, fault] : findings.faults) {
      faults_.note(entity, "it stands still, because " + fault);
    }
  }
  faults_.write(*step_.world);
}

}  // namespace orrery::navigation::detail
