// The second part of a step: it gives a plan to each agent that waits for one. Searches take turns
// in the order of their entities, several at once, until the tick's budget of nodes is spent. One
// that has begun is finished, and later ticks pay for what it took beyond that.
#pragma once

#include "agents/field_keeper.hpp"

namespace orrery::navigation::detail {

class Planner {
 public:
  explicit Planner(StepContext& step) : step_(&step), fields_(step) {}

  void plan();

 private:
  /// Whether the agent's field has taken care of it, or soon will.
  [[nodiscard]] bool is_served_by_field(const Walker& walker) const;
  void search_in_turn();
  /// Gives the nodes that it took.
  std::size_t search(const Walker& walker, SearchMemory& memory) const;

  StepContext* step_;
  FieldKeeper fields_;
  std::vector<Walker> waiting_;
};

}  // namespace orrery::navigation::detail
