#include "report/timeline.hpp"

#include <algorithm>

namespace orrery::bots {
namespace {

Timeline regrouped(const Timeline& timeline, std::int64_t step_seconds, std::int64_t later = 0) {
  Timeline result{step_seconds, {}};
  for (const auto& [second, metrics] : timeline.steps) {
    result.steps[(second + later) / step_seconds * step_seconds].merge(metrics);
  }
  return result;
}

void make_room(Timeline& timeline, std::int64_t second) {
  while (second >= Timeline::max_steps * timeline.step_seconds) {
    timeline = regrouped(timeline, 2 * timeline.step_seconds);
  }
}

}  // namespace

void Timeline::add(double second, const Metrics& metrics, double connected_seconds) {
  const auto whole = static_cast<std::int64_t>(second);
  make_room(*this, whole);
  Metrics& step = steps[whole / step_seconds * step_seconds];
  step.add(bot_seconds, connected_seconds);
  for (const auto& [name, amount] : metrics.counts) {
    if (metric::is_count(name) && amount != 0) {
      step.add(name, amount);
    }
  }
  for (const auto& [name, values] : metrics.histograms) {
    if (metric::is_time(name)) {
      step.histograms[name].merge(values.coarse());
    }
  }
}

void Timeline::overlay(const Timeline& other, std::int64_t later) {
  if (other.steps.empty()) {
    return;
  }
  *this = regrouped(*this, std::max(step_seconds, other.step_seconds));
  make_room(*this, other.steps.rbegin()->first + later);
  const Timeline aligned = regrouped(other, step_seconds, later);
  for (const auto& [second, metrics] : aligned.steps) {
    steps[second].overlay(metrics);
  }
}

}  // namespace orrery::bots
