#include "comparison.hpp"

#include <chrono>
#include <stdexcept>

namespace orrery::bench {
namespace {

double read_meter(const Contender& contender) {
  using namespace std::chrono;
  static const steady_clock::time_point origin = steady_clock::now();
  return contender.meter ? contender.meter()
                         : duration<double>(steady_clock::now() - origin).count();
}

double cost_of(const Contender& contender, int runs) {
  double cost = 0;
  double reading = read_meter(contender);
  for (int run = 0; run < runs; ++run) {
    if (contender.prepare) {
      cost += read_meter(contender) - reading;
      contender.prepare();
      reading = read_meter(contender);
    }
    contender.run();
  }
  return cost + read_meter(contender) - reading;
}

void check_results(const std::vector<Contender>& contenders) {
  const Contender* first = nullptr;
  std::uint64_t expected = 0;
  for (const Contender& contender : contenders) {
    if (!contender.run) {
      continue;
    }
    if (first == nullptr) {
      first = &contender;
      expected = contender.result();
    } else if (contender.result() != expected) {
      throw std::runtime_error(contender.name + " computed something else than " + first->name);
    }
  }
}

}  // namespace

std::vector<Samples> take_turns(const Comparison& comparison) {
  const std::vector<Contender>& contenders = comparison.contenders;
  std::vector<Samples> samples(contenders.size());
  for (int turn = 0; turn < comparison.turns; ++turn) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      if (contenders[index].run) {
        // Each turn starts with untimed work, to bring the contender's data back into the cache.
        cost_of(contenders[index], turn == 0 ? comparison.warm_up_runs : 2);
        const double cost = cost_of(contenders[index], comparison.runs_per_turn);
        samples[index].push_back(cost / comparison.runs_per_turn * comparison.scale);
      }
    }
  }
  check_results(contenders);
  return samples;
}

}  // namespace orrery::bench
