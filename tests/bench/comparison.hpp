// Several ways of doing the same work, measured against each other. They take turns, so that a
// change in the machine's speed hits all alike.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace orrery::bench {

struct Contender {
  std::string name;
  /// One unit of work. It is empty if this is a peer that is not installed.
  std::function<void()> run{};
  /// A digest of everything that it has computed.
  std::function<std::uint64_t()> result{};
  /// A running total to measure in place of the wall clock, such as CPU seconds or bytes.
  std::function<double()> meter{};
  /// Comes before each run, and is not measured.
  std::function<void()> prepare{};
};

/// A ratio between two contenders, by name, that should hold.
struct Target {
  enum class Kind : std::uint8_t { costs_at_most, faster_by };

  std::string ours;
  Kind kind;
  double bound;
  std::string peer;
};

inline constexpr auto costs_at_most = Target::Kind::costs_at_most;
inline constexpr auto faster_by = Target::Kind::faster_by;

struct Comparison {
  std::string title;
  std::string unit;
  /// Converts the seconds of one run to the unit.
  double scale = 1;
  int warm_up_runs = 0;
  int turns = 1;
  int runs_per_turn = 1;
  std::vector<Contender> contenders{};
  std::vector<Target> targets{};
};

/// What one run cost in each turn, in the comparison's unit. A missing contender has none.
using Samples = std::vector<double>;

/// Throws if the contenders' results differ.
std::vector<Samples> take_turns(const Comparison& comparison);

}  // namespace orrery::bench
