// Each step goes in the first stage after all the earlier steps that it conflicts with or is
// ordered after. A stage is one parallel-for over the pieces of all its steps.
#include <algorithm>

#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/ecs/world.hpp>

#include "step.hpp"
#include "system_order.hpp"

namespace orrery {

using detail::Step;

struct Schedule::Plan {
  struct Piece {
    const Step* step;
    detail::Rows rows;
  };

  JobPool& pool;
  detail::Workspace workspace;
  /// In the order in which they take effect.
  std::vector<std::unique_ptr<Step>> steps{};
  std::vector<std::vector<Step*>> stages{};
  std::vector<Piece> pieces{};
  std::uint64_t skipped_commands = 0;

  /// Returns the step's stage.
  std::size_t add(std::unique_ptr<Step> step, std::size_t earliest) {
    const auto conflicts = [&](const Step* other) { return step->conflicts_with(*other); };
    std::size_t stage = stages.size();
    while (stage > earliest && std::ranges::none_of(stages[stage - 1], conflicts)) {
      --stage;
    }
    stages.resize(std::max(stages.size(), stage + 1));
    stages[stage].push_back(step.get());
    steps.push_back(std::move(step));
    return stage;
  }

  void run(std::span<Step* const> stage) {
    pieces.clear();
    for (Step* step : stage) {
      for (const detail::Rows& rows : step->prepare()) {
        // Work that cannot be split starts first, so that the rest can fill in around it.
        pieces.insert(rows.chunk == nullptr ? pieces.begin() : pieces.end(), {step, rows});
      }
    }
    const detail::Storage::Freeze freeze(workspace.world.storage());
    pool.parallel_for(pieces.size(), [this](std::size_t index, unsigned lane) {
      pieces[index].step->run(pieces[index].rows, lane);
    });
    for (Step* step : stage) {
      step->finish();
    }
  }
};

Schedule::Schedule(World& world, JobPool& pool, const Module& module, Simd simd)
    : world_(&world),
      plan_(new Plan{
          pool, {world, pool.threads(), instruction_set(simd) != instruction_set(Simd::scalar)}}) {
  for (const ComponentType* type : module.components_) {
    world.storage().registry().id_of(*type);
  }
  std::vector<std::size_t> stage_of;
  for (const detail::OrderedSystem& system : detail::order_systems(module.systems_)) {
    auto step = std::make_unique<Step>(plan_->workspace, *system.definition);
    for (detail::SpatialIndex* index : step->indexes()) {
      plan_->add(std::make_unique<Step>(plan_->workspace, *index, "index for " + step->name()), 0);
    }
    std::size_t earliest = 0;
    for (const std::size_t predecessor : system.predecessors) {
      earliest = std::max(earliest, stage_of[predecessor] + 1);
    }
    stage_of.push_back(plan_->add(std::move(step), earliest));
  }
}

Schedule::~Schedule() = default;

void Schedule::tick() {
  ++world_->time_.tick;
  for (auto& [identity, values] : plan_->workspace.lists) {
    values.clear();
  }
  try {
    for (const auto& stage : plan_->stages) {
      plan_->run(stage);
    }
    for (const auto& step : plan_->steps) {
      plan_->skipped_commands += step->play_commands();
    }
  } catch (...) {
    for (const auto& step : plan_->steps) {
      step->discard();
    }
    throw;
  }
}

std::vector<std::vector<std::string>> Schedule::stages() const {
  std::vector<std::vector<std::string>> names;
  for (const auto& stage : plan_->stages) {
    names.emplace_back();
    for (const Step* step : stage) {
      names.back().push_back(step->name());
    }
  }
  return names;
}

std::uint64_t Schedule::skipped_commands() const { return plan_->skipped_commands; }

}  // namespace orrery
