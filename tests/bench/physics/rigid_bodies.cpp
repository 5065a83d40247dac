// The shipped scenes pyramid and pile, beside Jolt and Bullet.
#include <chrono>

#include <fmt/format.h>

#include "trial.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

void stand_for_a_minute(const Layout& layout, Report& report) {
  Trial ours("Orrery", layout, make_orrery(layout, 2));
  const Contender stepper = ours.contender();
  for (int step = 0; step < 60 * steps_per_second; ++step) {
    stepper.run();
  }
  const Trial::Quality found = ours.quality();
  if (found.lost != 0) {
    throw std::runtime_error("cubes of the pyramid have fallen through the ground");
  }
  ours.describe("pyramid after a minute", report);
  report.add({.work = "pyramid: the furthest cube from its place after a minute",
              .unit = "cm",
              .value = 100 * found.largest_drift,
              .at_most = 5});
}

/// The steps of a fall differ in cost, so their sum says something that their median does not.
Contender summing(Contender contender, double& seconds) {
  if (contender.run) {
    contender.run = [run = contender.run, &seconds] {
      const auto start = std::chrono::steady_clock::now();
      run();
      seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
  }
  return contender;
}

void compare_fall(const std::array<Trial*, 4>& trials, std::size_t bodies, Report& report) {
  const auto [ours, ours_on_two, jolt, jolt_on_two] = trials;
  // With the two steps that start each turn, that is nearly six seconds. The fall takes two.
  Comparison comparison{
      .title = fmt::format("pile: {} bodies fall and settle, 340 steps, without Bullet", bodies),
      .unit = "ms per step",
      .scale = 1e3,
      .warm_up_runs = 2,
      .turns = 17,
      .runs_per_turn = 18,
      .targets = {{ours->name, faster_by, 1.5, jolt->name},
                  {ours_on_two->name, faster_by, 1.7, ours->name},
                  {ours_on_two->name, faster_by, 1.5, jolt_on_two->name}}};
  std::array<double, 4> seconds{};
  for (std::size_t index = 0; index < trials.size(); ++index) {
    comparison.contenders.push_back(summing(trials[index]->contender(), seconds[index]));
  }
  report.measure(comparison);
  for (std::size_t index = 0; index < trials.size(); ++index) {
    if (!trials[index]->missing()) {
      report.add({"pile: all 340 steps, " + trials[index]->name, "s", seconds[index]});
    }
  }
}

}  // namespace

void pyramid(Report& report) {
  const Layout layout = shipped_layout("pyramid", report.quick() ? "layers=4" : "layers=15");
  Trial ours("Orrery", layout, make_orrery(layout, 1));
  Trial jolt("Jolt", layout, make_jolt(layout, 1));
  Trial bullet("Bullet", layout, make_bullet(layout));
  report.measure(
      {.title = fmt::format("pyramid: {} cubes, 220 steps", layout.count(Layout::Motion::awake)),
       .unit = "ms per step",
       .scale = 1e3,
       .warm_up_runs = 2,
       .turns = 11,
       .runs_per_turn = 18,
       .contenders = {ours.contender(), jolt.contender(), bullet.contender()},
       .targets = {{ours.name, faster_by, 2, jolt.name}}});
  for (const Trial* trial : {&ours, &jolt, &bullet}) {
    trial->describe("pyramid", report);
  }
  ours.check_against(jolt);
  ours.check_against(bullet);
  stand_for_a_minute(layout, report);
}

void pile(Report& report) {
  const Layout layout = falling_pile(report.quick());
  const std::size_t bodies = layout.count(Layout::Motion::awake);
  Trial ours("Orrery, 1 thread", layout, make_orrery(layout, 1));
  Trial ours_on_two("Orrery, 2 threads", layout, make_orrery(layout, 2));
  Trial jolt("Jolt, 1 thread", layout, make_jolt(layout, 1));
  Trial jolt_on_two("Jolt, 2 threads", layout, make_jolt(layout, 2));
  compare_fall({&ours, &ours_on_two, &jolt, &jolt_on_two}, bodies, report);

  const Layout settled = ours.now();
  Trial bullet("Bullet, from our settled poses", settled, make_bullet(settled));
  const std::array trials{&ours, &ours_on_two, &jolt, &jolt_on_two, &bullet};
  Comparison comparison{.title = fmt::format("pile: {} bodies, settled, 60 more steps", bodies),
                        .unit = "ms per step",
                        .scale = 1e3,
                        .warm_up_runs = 12,
                        .turns = 5,
                        .runs_per_turn = 8,
                        .targets = {{ours.name, faster_by, 1.5, jolt.name},
                                    {ours_on_two.name, faster_by, 1.7, ours.name}}};
  for (Trial* trial : trials) {
    trial->mark();
    comparison.contenders.push_back(trial->contender());
  }
  report.measure(comparison);
  for (const Trial* trial : trials) {
    trial->describe("pile", report);
  }
  ours.check_against(jolt);
  ours.check_against(jolt_on_two);
  ours.check_against(bullet);
  if (ours.quality() != ours_on_two.quality()) {
    throw std::runtime_error("the pile is not the same on two threads as on one");
  }
}

}  // namespace orrery::bench
