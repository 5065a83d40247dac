// The built-in metrics over the course of a run. Its steps grow longer, so that it stays small.
#pragma once

#include <cstdint>
#include <map>

#include "report/metrics.hpp"

namespace orrery::bots {

struct Timeline {
  static constexpr std::int64_t max_steps = 128;
  /// A count that only a timeline has. Over a step's length, it is how many bots were connected.
  static constexpr std::string_view bot_seconds = "bot_seconds";

  void add(double second, const Metrics& metrics, double connected_seconds);
  /// Takes in the timeline of other bots, which began this many seconds later.
  void overlay(const Timeline& other, std::int64_t later);

  /// A power of two.
  std::int64_t step_seconds = 1;
  /// By the second at which each begins.
  std::map<std::int64_t, Metrics> steps;
};

}  // namespace orrery::bots
