#include "agents/planner.hpp"

#include <atomic>

namespace orrery::navigation::detail {

void Planner::plan() {
  waiting_.clear();
  for (const Findings& findings : step_->findings) {
    waiting_.insert(waiting_.end(), findings.waiting.begin(), findings.waiting.end());
  }
  std::ranges::sort(waiting_, {}, &Walker::entity);
  fields_.assign(waiting_);
  fields_.build();
  std::erase_if(waiting_, [this](const Walker& walker) { return is_served_by_field(walker); });
  search_in_turn();
}

bool Planner::is_served_by_field(const Walker& walker) const {
  const SharedField* field = step_->field_of(walker);
  if (field == nullptr) {
    return false;
  }
  if (walker.ground->heading(field->flow, walker.way->place) != Vec2{}) {
    walker.follow({});
    walker.way->plan = Plan::headings;
    return true;
  }
  // A mesh that keeps changing drops its fields before all have had their turn to be built.
  return field->is_new && (walker.ground->has_headings() || step_->changes.empty());
}

void Planner::search_in_turn() {
  constexpr std::size_t largest_wave = 256;
  NavigationState& state = *step_->state;
  const std::uint64_t budget = step_->settings.search_budget;
  std::ranges::rotate(waiting_,
                      std::ranges::upper_bound(waiting_, state.served, {}, &Walker::entity));
  std::atomic<std::uint64_t> spent{state.search_debt};
  std::size_t done = 0;
  while (done < waiting_.size() && spent < budget) {
    // As many as are likely to fit, going by those so far.
    const std::uint64_t likely = (budget - spent) * done / (spent - state.search_debt + 1);
    const std::size_t wave = std::min({std::max<std::size_t>(std::min(likely, 4 * done), 2),
                                       largest_wave, waiting_.size() - done});
    step_->pool->parallel_for(wave, [&](std::size_t index, unsigned /*lane*/) {
      spent += step_->grounds->with_memory(
          [&](SearchMemory& memory) { return search(waiting_[done + index], memory); });
    });
    done += wave;
    state.served = waiting_[done - 1].entity();
  }
  step_->grounds->work.searches += done;
  step_->grounds->work.nodes += spent - state.search_debt;
  state.search_debt = spent - std::min<std::uint64_t>(spent, budget);
}

std::size_t Planner::search(const Walker& walker, SearchMemory& memory) const {
  const Wayfinding& way = *walker.way;
  const Ground& ground = *walker.ground;
  std::size_t nodes = 1;
  Place end = way.goal;
  memory.path.clear();
  if (const SharedField* field = step_->field_of(walker);
      field != nullptr && !ground.has_headings()) {
    // A field that follows a target leads to where that was, which does for those far from it.
    const Place& goal = field->flow.goal;
    end = goal.node == way.goal.node ? way.goal : goal;
    if (distance(end.point, way.goal.point) <= 0.1F * distance(way.place.point, way.goal.point)) {
      nodes += ground.trace(field->flow, way.place, end, memory);
    }
  }
  if (memory.path.empty()) {
    end = way.goal;
    nodes += ground.search(way.place, end, walker.agent->radius, memory);
  }
  if (memory.path.empty()) {
    walker.stop(AgentState::unreachable);
    return nodes;
  }
  const std::size_t ends = end.node == way.goal.node ? 2 : 1;
  walker.follow(std::span(memory.path).subspan(1, memory.path.size() - ends));
  return nodes;
}

}  // namespace orrery::navigation::detail
