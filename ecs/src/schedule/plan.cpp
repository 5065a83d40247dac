#include "schedule/plan.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include <orrery/ecs/detail/trace.hpp>

namespace orrery::detail {
namespace {

/// Being a step of its own lets an index catch up beside unrelated systems.
class IndexStep final : public Step {
 public:
  IndexStep(SpatialIndex& index, const SystemStep& user, std::chrono::nanoseconds& time)
      : index_(&index),
        user_(&user),
        time_(&time),
        name_("index for " + user.name()),
        accesses_(index.reads()) {
    accesses_.push_back({&index, {}, true});
  }

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] std::span<const Access> accesses() const override { return accesses_; }
  void prepare(std::vector<Rows>& pieces) override {
    if (user_->due()) {
      pieces.emplace_back();
    }
  }
  void run(const Rows& /*piece*/, unsigned /*lane*/) override { index_->refresh(); }
  void add_time(std::chrono::steady_clock::duration time) override { own_time_ = time; }
  void finish() override { *time_ += std::exchange(own_time_, {}); }

 private:
  SpatialIndex* index_;
  const SystemStep* user_;
  /// The user's other indexes add to it too, and may be refreshed beside this one.
  std::chrono::nanoseconds* time_;
  std::chrono::nanoseconds own_time_{};
  std::string name_;
  std::vector<Access> accesses_;
};

}  // namespace

Plan::Plan(Workspace& workspace, Module module)
    : workspace_(&workspace), module_(std::move(module)) {
  for (const ComponentType* type : module_.contents().components) {
    workspace.world.storage().registry().id_of(*type);
  }
  std::vector<std::size_t> stage_of;
  for (const OrderedSystem& system : order_systems(module_.contents().entries)) {
    auto step = std::make_unique<SystemStep>(workspace, channels_, system);
    systems_.push_back(step.get());
    ScheduleTimes::System& times = workspace.times.systems[step->name()];
    for (const auto& index : step->indexes()) {
      add(std::make_unique<IndexStep>(*index, *step, times.index), system.phase, 0);
    }
    std::size_t earliest = 0;
    for (const std::size_t predecessor : system.predecessors) {
      earliest = std::max(earliest, stage_of[predecessor] + 1);
    }
    stage_of.push_back(add(std::move(step), system.phase, earliest));
  }
}

std::size_t Plan::add(std::unique_ptr<Step> step, Phase phase, std::size_t earliest) {
  std::vector<Stage>& stages = stages_[static_cast<std::size_t>(phase)];
  const auto conflicts = [&](const Step* other) { return step->conflicts_with(*other); };
  std::size_t stage = stages.size();
  while (stage > earliest && std::ranges::none_of(stages[stage - 1], conflicts)) {
    --stage;
  }
  stages.resize(std::max(stages.size(), stage + 1));
  stages[stage].push_back(step.get());
  steps_.push_back(std::move(step));
  return stage;
}

void Plan::begin_tick() {
  for (auto& [identity, channel] : channels_) {
    channel.bytes.clear();
    channel.done = 0;
  }
}

void Plan::run(Phase phase) {
  for (SystemStep* system : systems_) {
    system->begin(phase);
  }
  for (const Stage& stage : stages(phase)) {
    run(stage);
  }
}

void Plan::run(const Stage& stage) {
  Safety& safety = workspace_->world.storage().safety();
  pieces_.clear();
  shares_.clear();
  for (Step* step : stage) {
    const std::size_t first = pieces_.size();
    step->prepare(pieces_);
    if (first == pieces_.size()) {
      continue;
    }
    if (!step->takes_world()) {
      safety.hold({this, "system", step->name(), step->accesses()});
    }
    share_out(*step, first);
  }
  safety.set_running(!stage.front()->takes_world());
  workspace_->pool.parallel_for(
      shares_.size(), [this](std::size_t index, unsigned lane) { run(shares_[index], lane); });
  safety.set_running(false);
  safety.release(this);
  for (Step* step : stage) {
    step->finish();
  }
  for (std::size_t index = 0; workspace_->probe.ran && index < stage.size(); ++index) {
    workspace_->probe.ran(stage[index]->name(), stage[index]->accesses(),
                          stage[index]->runs_alone());
  }
}

// Reading the clock costs as much as a hundred rows do, so there are only enough to balance the
// threads.
void Plan::share_out(Step& step, std::size_t first_piece) {
  if (pieces_.back().chunk == nullptr) {
    pieces_.back() = {nullptr, 0, 1};
    const auto is_whole = [this](const Share& share) {
      return pieces_[share.first].chunk == nullptr;
    };
    shares_.insert(std::ranges::partition_point(shares_, is_whole),
                   {&step, first_piece, pieces_.size()});
    return;
  }
  const std::size_t wanted = 1 + (31 * (workspace_->pool.threads() - std::size_t{1}));
  const std::size_t size = std::max<std::size_t>(1, (pieces_.size() - first_piece) / wanted);
  for (std::size_t first = first_piece; first < pieces_.size(); first += size) {
    shares_.push_back({&step, first, std::min(first + size, pieces_.size())});
  }
}

// If a piece throws the others still run, as they would on other threads.
void Plan::run(const Share& share, unsigned lane) const {
  const Trace::Scope span(share.step->name());
  const auto started = std::chrono::steady_clock::now();
  std::exception_ptr failure;
  for (std::size_t piece = share.first; piece < share.end; ++piece) {
    try {
      share.step->run(pieces_[piece], lane);
    } catch (...) {
      failure = failure ? failure : std::current_exception();
    }
  }
  share.step->add_time(std::chrono::steady_clock::now() - started);
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void Plan::discard() {
  Safety& safety = workspace_->world.storage().safety();
  safety.set_running(false);
  safety.release(this);
  for (const auto& step : steps_) {
    step->discard();
  }
}

}  // namespace orrery::detail
