#include "comparison.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include <fmt/core.h>

namespace orrery::bench {
namespace {

using Samples = std::vector<double>;

double time_runs(const Contender& contender, int runs) {
  const auto start = std::chrono::steady_clock::now();
  const double reading = contender.meter ? contender.meter() : 0;
  for (int run = 0; run < runs; ++run) {
    contender.run();
  }
  if (contender.meter) {
    return contender.meter() - reading;
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double quantile(Samples samples, std::size_t quarters) {
  std::ranges::sort(samples);
  return samples[(samples.size() - 1) * quarters / 4];
}

void print_row(const Contender& contender, const Samples& own, const Samples& first) {
  Samples ratios(own.size());
  std::ranges::transform(own, first, ratios.begin(), std::divides{});
  const double ratio = quantile(ratios, 2);
  fmt::print("  {:<24}{:>14.3f}{:>8.2f}   {:.2f} to {:.2f}", contender.name, quantile(own, 2),
             ratio, quantile(ratios, 1), quantile(ratios, 3));
  if (contender.target != 0) {
    fmt::print("   at most {:.2f}: {}", contender.target,
               ratio <= contender.target ? "met" : "MISSED");
  }
  if (contender.at_least != 0) {
    fmt::print("   at least {:.2f}: {}", contender.at_least,
               ratio >= contender.at_least ? "met" : "MISSED");
  }
  fmt::print("\n");
}

}  // namespace

void measure(const Comparison& comparison) {
  const std::vector<Contender>& contenders = comparison.contenders;
  std::vector<Samples> samples(contenders.size());
  for (int turn = 0; turn < comparison.turns; ++turn) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      if (contenders[index].run) {
        // Each turn starts with untimed work, to bring the contender's data back into the cache.
        time_runs(contenders[index], turn == 0 ? comparison.warm_up_runs : 2);
        const double seconds = time_runs(contenders[index], comparison.runs_per_turn);
        samples[index].push_back(seconds / comparison.runs_per_turn * comparison.scale);
      }
    }
  }

  fmt::print("\n{}\n  {:<24}{:>14}{:>8}   quartiles\n", comparison.title, "", comparison.unit,
             "ratio");
  const std::uint64_t expected = contenders.front().result();
  for (std::size_t index = 0; index < contenders.size(); ++index) {
    if (!contenders[index].run) {
      fmt::print("  {:<24}{:>14}\n", contenders[index].name, "missing");
    } else if (contenders[index].result() == expected) {
      print_row(contenders[index], samples[index], samples.front());
    } else {
      throw std::runtime_error(contenders[index].name + " computed something else than " +
                               contenders.front().name);
    }
  }
  std::fflush(stdout);
}

}  // namespace orrery::bench
