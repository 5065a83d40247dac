// Measures several ways of doing the same work against each other. They take turns, so that a
// change in the machine's speed hits all alike, and each is reported as a ratio to the first.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace orrery::bench {

struct Contender {
  std::string name;
  /// One unit of work. It is empty if this is a peer that is not installed.
  std::function<void()> run;
  /// A digest of everything that it has computed.
  std::function<std::uint64_t()> result;
  /// The ratio that it should stay under, or 0.
  double target = 0;
  /// The ratio that it should reach, or 0.
  double at_least = 0;
  /// A running total to measure in place of the wall clock, such as CPU seconds or bytes.
  std::function<double()> meter{};
};

struct Comparison {
  std::string title;
  std::string unit;
  /// Converts the seconds of one run to the unit.
  double scale = 1;
  int warm_up_runs = 0;
  int turns = 1;
  int runs_per_turn = 1;
  std::vector<Contender> contenders;
};

/// Prints a table. Throws if the contenders' results differ.
void measure(const Comparison& comparison);

}  // namespace orrery::bench
