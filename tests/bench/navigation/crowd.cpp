// The scene `crowd` on two threads, until 95% of its people have got to their first square.
#include <chrono>

#include <crowd.hpp>
#include <fmt/format.h>

#include <orrery/navigation.hpp>
#include <orrery/navigation/detail/inspection.hpp>
#include <orrery/server/test_world.hpp>

#include "application.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

/// The share of them that overlap another by more than a fifth of a radius.
double share_overlapping(std::vector<Position> places, float radius) {
  const float least = 1.8F * radius;
  std::ranges::sort(places, {}, &Position::x);
  std::vector<bool> overlaps(places.size());
  for (std::size_t own = 0; own < places.size(); ++own) {
    for (std::size_t other = own + 1;
         other < places.size() && places[other].x - places[own].x < least; ++other) {
      if (distance_squared(places[own], places[other]) < least * least) {
        overlaps[own] = overlaps[other] = true;
      }
    }
  }
  return static_cast<double>(std::ranges::count(overlaps, true)) /
         static_cast<double>(places.size());
}

}  // namespace

void crowd(Report& report) {
  using navigation::Agent;
  constexpr unsigned ticks_per_look = 60;
  constexpr int most_seconds = 900;
  const int people = report.quick() ? 200 : 100'000;
  TestWorld game(simulations::application(),
                 {.scene = "crowd", .set = {fmt::format("agents={}", people)}, .threads = 2});
  // The town is built, and those who were put into each other part.
  game.tick(ticks_per_look);
  World& world = game.world();
  const Query<const Position, const Agent, const ::crowd::Walker> walkers(world);
  const std::vector<Agent> settings = walkers.values<Agent>();

  std::vector<double> tick_times;
  double speeds = 0;
  double overlapping = 0;
  double arrived = 0;
  for (int second = 0; second < (report.quick() ? 2 : most_seconds) && arrived < 0.95; ++second) {
    const std::vector<Position> before = walkers.values<Position>();
    const auto began = std::chrono::steady_clock::now();
    game.tick(ticks_per_look);
    tick_times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - began)
            .count() /
        ticks_per_look);
    // By where they are a second later, so that shuffling on the spot is no speed.
    const std::vector<Position> after = walkers.values<Position>();
    for (std::size_t index = 0; index < after.size(); ++index) {
      speeds += distance(before[index], after[index]) / settings[index].speed;
    }
    overlapping = std::max(overlapping, share_overlapping(after, settings[0].radius));
    arrived = 1 - (static_cast<double>(std::ranges::count(walkers.values<::crowd::Walker>(), 0U,
                                                          &::crowd::Walker::arrivals)) /
                   people);
  }

  const auto seconds = static_cast<double>(tick_times.size());
  const std::vector<std::uint8_t> cells =
      navigation::detail::picture_of_ground(world).grid.value().costs;
  std::ranges::sort(tick_times);
  const std::string work = fmt::format("crowd of {}: ", people);
  report.add({.work = work + "density",
              .unit = "to a walkable square metre",
              .value = people / static_cast<double>(std::ranges::count(cells, 1)),
              .at_least = 0.5});
  report.add({.work = work + "a tick on two threads, in the median second",
              .unit = "ms",
              .value = tick_times[tick_times.size() / 2],
              .at_most = 1000.0 / 60});
  report.add({.work = work + "the same in the 99th percentile of seconds",
              .unit = "ms",
              .value = tick_times[tick_times.size() * 99 / 100]});
  report.add({.work = work + "mean speed",
              .unit = "% of the wished",
              .value = 100 * speeds / people / seconds,
              .at_least = 70});
  report.add({.work = work + fmt::format("arrived after {} s", seconds + 1),
              .unit = "%",
              .value = 100 * arrived,
              .at_least = 95});
  report.add({.work = work + "overlap by over a fifth of a radius, at worst",
              .unit = "%",
              .value = 100 * overlapping,
              .at_most = 1});
}

}  // namespace orrery::bench
