// The functions of elementary.hpp, each in a system on one thread, beside the same system calling
// libm. libm picks its own code for this processor, with fused operations.
#include <cmath>

#include <orrery/ecs/elementary.hpp>

#include "stage.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

struct Operand {
  float value = 0;
};
ORRERY_COMPONENT(Operand, field(value));

struct SecondOperand {
  float value = 0;
};
ORRERY_COMPONENT(SecondOperand, field(value));

struct Answer {
  float value = 0;
};
ORRERY_COMPONENT(Answer, field(value));

template <auto Function>
void evaluate(Answer& answer, const Operand& x, const SecondOperand& y) {
  answer.value = Function(x.value, y.value);
}

template <auto Function>
std::shared_ptr<Stage> stage_evaluating(int count, float low, float high) {
  auto stage = std::make_shared<Stage>(
      [](Module& module) { module.system<evaluate<Function>>("evaluate"); }, 1);
  Random random(1);
  for (int index = 0; index < count; ++index) {
    const Operand x{random.uniform(low, high)};
    stage->world.create(Answer{}, x, SecondOperand{random.uniform(-5, 5)});
  }
  return stage;
}

// libm rounds differently, so a result is the number of answers that are close to its own.
std::uint64_t close_answers(Stage& stage, Stage& by_libm) {
  const std::vector found = Query<const Answer>(stage.world).values<Answer>();
  const std::vector expected = Query<const Answer>(by_libm.world).values<Answer>();
  std::uint64_t count = 0;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const float miss = std::abs(found[index].value - expected[index].value);
    count += miss <= 4e-7F * std::abs(expected[index].value) ? 1 : 0;
  }
  return count;
}

template <auto Ours, auto Libm>
void compare_with_libm(const char* name, float low, float high, Report& report) {
  const int count = report.quick() ? 2001 : 100'000;
  const auto libm = stage_evaluating<Libm>(count, low, high);
  const auto ours = stage_evaluating<Ours>(count, low, high);
  report.measure({.title = name,
                  .unit = "ns per call",
                  .scale = 1e9 / count,
                  .warm_up_runs = 2,
                  .turns = report.quick() ? 1 : 21,
                  .runs_per_turn = 5,
                  .contenders = {{"libm", [libm] { libm->schedule.tick(); },
                                  [count] { return static_cast<std::uint64_t>(count); }},
                                 {"Orrery", [ours] { ours->schedule.tick(); },
                                  [ours, libm] { return close_answers(*ours, *libm); }}},
                  .targets = {{"Orrery", faster_by, 1, "libm"}}});
}

}  // namespace

void elementary_functions(Report& report) {
  compare_with_libm<[](float x, float) { return tangent(x); },
                    [](float x, float) { return std::tan(x); }>("tangent", -pi, pi, report);
  compare_with_libm<[](float x, float y) { return arc_tangent(y, x); },
                    [](float x, float y) { return std::atan2(y, x); }>("arc_tangent", -5, 5,
                                                                       report);
  compare_with_libm<[](float x, float) { return arc_sine(x); },
                    [](float x, float) { return std::asin(x); }>("arc_sine", -1, 1, report);
  compare_with_libm<[](float x, float) { return arc_cosine(x); },
                    [](float x, float) { return std::acos(x); }>("arc_cosine", -1, 1, report);
  compare_with_libm<[](float x, float) { return exponential(x); },
                    [](float x, float) { return std::exp(x); }>("exponential", -10, 10, report);
  compare_with_libm<[](float x, float) { return logarithm(x); },
                    [](float x, float) { return std::log(x); }>("logarithm", 0.01F, 100, report);
  compare_with_libm<[](float x, float y) { return power(x, y); },
                    [](float x, float y) { return std::pow(x, y); }>("power", 0.01F, 100, report);
}

}  // namespace orrery::bench
