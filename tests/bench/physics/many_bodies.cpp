// Ten copies of the settled pile side by side: what they cost asleep and static, and beside one
// copy. The targets are ratios to our own cost, and Jolt's are there to compare. Bullet is left
// out, to keep the run short.
#include <fmt/format.h>

#include "resident.hpp"
#include "trial.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using MakeEngine = std::unique_ptr<Engine> (*)(const Layout&, unsigned);

/// Gives the trial after its first steps, and the megabytes that the engine then holds.
std::pair<Trial, double> weighed(const std::string& name, Layout layout, MakeEngine make) {
  const double before = resident_bytes();
  std::unique_ptr<Engine> engine = make(layout, 1);
  for (int step = 0; engine && step < 3; ++step) {
    engine->step();
  }
  const double megabytes = (resident_bytes() - before) / 1e6;
  return {Trial(name, std::move(layout), std::move(engine)), megabytes};
}

Comparison few_steps(std::string title, std::vector<Contender> contenders) {
  return {.title = std::move(title) + ", without Bullet",
          .unit = "ms per step",
          .scale = 1e3,
          .warm_up_runs = 2,
          .turns = 5,
          .runs_per_turn = 2,
          .contenders = std::move(contenders)};
}

}  // namespace

void sleeping(Report& report) {
  const Layout awake = settled_pile(report.quick()).repeated(10);
  const Layout asleep = awake.with_motion(Layout::Motion::asleep);
  const Layout fixed = awake.with_motion(Layout::Motion::fixed);
  std::array trials{Trial("Orrery, awake", awake, make_orrery(awake, 1)),
                    Trial("Orrery, asleep", asleep, make_orrery(asleep, 1)),
                    Trial("Orrery, static", fixed, make_orrery(fixed, 1)),

                    Trial("Jolt, asleep", asleep, make_jolt(asleep, 1)),
                    Trial("Jolt, static", fixed, make_jolt(fixed, 1))};
  Comparison comparison =
      few_steps(fmt::format("sleeping: {} bodies", awake.count(Layout::Motion::awake)), {});
  std::ranges::transform(trials, std::back_inserter(comparison.contenders), &Trial::contender);
  comparison.unit = "us per step";
  comparison.scale = 1e6;
  comparison.targets = {{"Orrery, asleep", costs_at_most, 0.01, "Orrery, awake"},
                        {"Orrery, static", costs_at_most, 0.01, "Orrery, awake"}};
  report.measure(comparison);
  trials[0].describe("sleeping", report);
  trials[1].check_against(trials[3]);
  if (trials[1].quality().largest_drift > 1e-3) {
    throw std::runtime_error("a body has moved in its sleep");
  }
}

void more_bodies(Report& report) {
  const Layout& one = settled_pile(report.quick());
  auto [ours, ours_size] = weighed("Orrery, one pile", one, make_orrery);
  auto [ours_ten, ours_ten_size] = weighed("Orrery, ten piles", one.repeated(10), make_orrery);
  auto [jolt, jolt_size] = weighed("Jolt, one pile", one, make_jolt);
  auto [jolt_ten, jolt_ten_size] = weighed("Jolt, ten piles", one.repeated(10), make_jolt);
  Comparison comparison =
      few_steps(fmt::format("more-bodies: ten times {}", one.count(Layout::Motion::awake)),
                {ours.contender(), ours_ten.contender()});
  comparison.targets = {{ours_ten.name, costs_at_most, 15, ours.name}};
  report.measure(comparison);
  report.measure({.title = "more-bodies: the same in Jolt, for only two steps",
                  .unit = "ms per step",
                  .scale = 1e3,
                  .runs_per_turn = 2,
                  .contenders = {jolt.contender(), jolt_ten.contender()}});
  for (const Trial* trial : {&ours, &ours_ten, &jolt, &jolt_ten}) {
    trial->describe("more-bodies", report);
  }
  ours.check_against(jolt);
  ours_ten.check_against(jolt_ten);
  report.add_row("more-bodies", "Orrery's memory",
                 {{"one pile", "MB", ours_size}, {"ten piles", "MB", ours_ten_size}});
  if (!jolt.missing()) {
    report.add_row("more-bodies", "Jolt's memory",
                   {{"one pile", "MB", jolt_size}, {"ten piles", "MB", jolt_ten_size}});
  }
  report.add({.work = "more-bodies: our memory for ten piles",
              .unit = "times one's",
              .value = ours_ten_size / ours_size,
              .at_most = 11});
}

}  // namespace orrery::bench
