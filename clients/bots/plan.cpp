#include "plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <string>

namespace orrery::bots {
namespace {

/// Each turn goes to the script that is owed the most.
void deal_scripts(std::span<Assignment> plan, std::span<const unsigned> weights) {
  const std::int64_t total = std::accumulate(weights.begin(), weights.end(), std::int64_t{0});
  std::vector<std::int64_t> owed(weights.size());
  for (Assignment& assignment : plan) {
    std::ranges::transform(owed, weights, owed.begin(), std::plus{});
    assignment.script = static_cast<std::size_t>(std::ranges::max_element(owed) - owed.begin());
    owed[assignment.script] -= total;
  }
}

/// Each script has its share of them, evenly spread, starting with its first bot.
void choose_decoders(std::span<Assignment> plan, std::size_t scripts, double share) {
  const auto among_first = [share](std::size_t bots) {
    return std::ceil((static_cast<double>(bots) * share) - 1e-9);
  };
  std::vector<std::size_t> earlier(scripts);
  for (Assignment& assignment : plan) {
    const std::size_t before = earlier[assignment.script]++;
    assignment.decodes = among_first(before + 1) > among_first(before);
  }
}

}  // namespace

std::vector<Assignment> make_plan(std::span<const Stage> stages, std::span<const unsigned> weights,
                                  double decode) {
  std::vector<Assignment> plan;
  std::vector<std::size_t> running;
  double begins = 0;
  for (const Stage& stage : stages) {
    const double change = static_cast<double>(stage.bots) - static_cast<double>(running.size());
    for (unsigned nth = 0; running.size() < stage.bots; ++nth) {
      running.push_back(plan.size());
      plan.push_back({.bot = plan.size() + 1, .start = begins + (stage.seconds * nth / change)});
    }
    for (unsigned nth = 1; running.size() > stage.bots; ++nth) {
      plan[running.back()].stop = begins - (stage.seconds * nth / change);
      running.pop_back();
    }
    if (plan.size() > max_bots) {
      throw std::invalid_argument("the stages start more than " + std::to_string(max_bots) +
                                  " bots");
    }
    begins += stage.seconds;
  }
  if (plan.empty() || begins == 0) {
    throw std::invalid_argument("the stages leave no bot any time to run");
  }
  deal_scripts(plan, weights);
  choose_decoders(plan, weights.size(), decode);
  return plan;
}

}  // namespace orrery::bots
