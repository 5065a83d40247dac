#include "report/report.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/format.h>

#include <orrery/protocol/printable.hpp>

namespace orrery::bots {

std::string Problem::to_string() const {
  return protocol::printable(
      fmt::format("{}{}bot {}: {}{}", place, place.empty() ? "" : ": ", bot, message,
                  count > 1 ? fmt::format(" (and {} more like it)", count - 1) : ""));
}

void add_problem(std::vector<Problem>& problems, const Problem& problem) {
  constexpr std::ptrdiff_t most_of_a_metric = 8;
  const auto same = std::ranges::find_if(problems, [&](const Problem& other) {
    return std::tie(other.metric, other.place, other.message) ==
           std::tie(problem.metric, problem.place, problem.message);
  });
  if (same != problems.end()) {
    same->count += problem.count;
  } else if (std::ranges::count(problems, problem.metric, &Problem::metric) < most_of_a_metric) {
    problems.push_back(problem);
  }
}

void Report::merge(const Report& other) {
  const double first = std::min(started, other.started);
  const double last = std::max(started + seconds, other.started + other.seconds);
  if (other.started < started + seconds && started < other.started + other.seconds) {
    totals.overlay(other.totals);
  } else {
    totals.merge(other.totals);
  }
  Timeline both;
  both.overlay(timeline, std::llround(started - first));
  both.overlay(other.timeline, std::llround(other.started - first));
  timeline = std::move(both);
  started = first;
  seconds = last - first;

  scene = scene.empty() ? other.scene : scene;
  processes += other.processes;
  bottleneck = bottleneck || other.bottleneck;
  for (const auto& [script, bots] : other.scripts) {
    scripts[script] += bots;
  }
  for (const Problem& problem : other.problems) {
    add_problem(problems, problem);
  }
  for (const std::string& threshold : other.thresholds) {
    if (std::ranges::find(thresholds, threshold) == thresholds.end()) {
      thresholds.push_back(threshold);
    }
  }
}

}  // namespace orrery::bots
