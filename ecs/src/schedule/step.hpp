// One thing that a stage runs: a system, or the refresh of a spatial index. The schedule calls it
// from the tick thread, except for `run`.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include <orrery/ecs/detail/archetype.hpp>
#include <orrery/ecs/detail/filter.hpp>

namespace orrery::detail {

class Step {
 public:
  Step() = default;
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step() = default;

  [[nodiscard]] virtual const std::string& name() const = 0;
  [[nodiscard]] virtual std::span<const Access> accesses() const = 0;
  /// It may change anything, so it has a stage to itself.
  [[nodiscard]] virtual bool runs_alone() const { return false; }
  /// It changes the world's structure itself, so the schedule must not hold the world for it.
  [[nodiscard]] virtual bool takes_world() const { return false; }

  /// Appends this tick's pieces, which may run at the same time. One with no chunk is all the work.
  virtual void prepare(std::vector<Rows>& pieces) = 0;
  virtual void run(const Rows& piece, unsigned lane) = 0;
  /// Any thread: `run` has taken so long for some of the pieces.
  virtual void add_time(std::chrono::steady_clock::duration /*time*/) {}
  virtual void finish() {}
  /// Drops what a tick that failed has left behind.
  virtual void discard() {}

  /// True if the result could depend on which of the two runs first.
  [[nodiscard]] bool conflicts_with(const Step& other) const {
    return runs_alone() || other.runs_alone() ||
           find_conflict(accesses(), other.accesses()) != nullptr;
  }
};

}  // namespace orrery::detail
