// The shipped rotation scene beside the same rules written by hand, as loops over plain arrays.
#include <bit>

#include <fmt/format.h>

#include <orrery/ecs/query.hpp>

#include "rotation_by_hand.hpp"
#include "support/shipped.hpp"
#include "turning.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using turning::RotationSpeed;
using Cubes = Query<const Position, const Rotation, const RotationSpeed, const LocalToWorld>;

std::uint64_t digest_of(const RotationSpeed& speed, const LocalToWorld& transform) {
  // Adding 0 turns -0 into 0.
  const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value + 0.F); };
  return detail::combine(bits(speed.radians_per_second),
                         detail::combine(bits(transform.matrix[8]), bits(transform.matrix[12])));
}

std::uint64_t digest_of(const RotationByHand& arrays) {
  std::uint64_t sum = 0;
  for (std::size_t index = 0; index < arrays.speeds.size(); ++index) {
    sum += digest_of(arrays.speeds[index], arrays.transforms[index]);
  }
  return sum;
}

void compare_rotation(int count, Report& report) {
  Comparison comparison{.title = fmt::format("rotation: {} cubes", count),
                        .unit = "ms per tick",
                        .scale = 1e3,
                        .warm_up_runs = 5,
                        .turns = report.quick() ? 1 : 21,
                        .runs_per_turn = 5,
                        .contenders = {}};
  for (const unsigned threads : {1U, 2U}) {
    const std::shared_ptr simulation = test::load_shipped(
        "rotation", {.threads = threads, .overrides = {fmt::format("cubes={}", count)}});
    simulation->tick();
    if (comparison.contenders.empty()) {
      const Cubes cubes(simulation->world());
      const auto arrays = std::make_shared<RotationByHand>(
          RotationByHand{cubes.values<Position>(), cubes.values<Rotation>(),
                         cubes.values<RotationSpeed>(), cubes.values<LocalToWorld>()});
      comparison.contenders.push_back(
          {"plain arrays", [arrays] { arrays->tick(); }, [arrays] { return digest_of(*arrays); }});
    }
    const auto digest = [simulation] {
      std::uint64_t sum = 0;
      Query<const RotationSpeed, const LocalToWorld>(simulation->world())
          .each([&](const auto&... values) { sum += digest_of(values...); });
      return sum;
    };
    comparison.contenders.push_back({threads == 1 ? "Orrery, 1 thread" : "Orrery, 2 threads",
                                     [simulation] { simulation->tick(); }, digest});
  }
  report.measure(comparison);
}

}  // namespace

void rotation(Report& report) {
  const bool quick = report.quick();
  compare_rotation(quick ? 2000 : 200'000, report);
  if (!quick) {
    compare_rotation(2'000'000, report);
  }
}

}  // namespace orrery::bench
