// The rotation scene's turning system alone, on one thread: as it is shipped, a plain function, and
// as a kernel over spans, beside a loop that calls libm.
#include "turning.hpp"

#include <fmt/format.h>

#include "stage.hpp"
#include "turning_by_libm.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using turning::RotationSpeed;

/// It leaves out the products with the zeros of a turn about Y.
void turn_tuned(std::span<Rotation> rotations, std::span<const RotationSpeed> speeds,
                const Time& time) {
  const float half_dt = time.dt / 2;
  for (std::size_t row = 0; row < rotations.size(); ++row) {
    Quat& rotation = rotations[row];
    const auto [sin, cos] = sin_cos(speeds[row].radians_per_second * half_dt);
    const Quat q = normalize(rotation);
    rotation = Quat{(q.x * cos) - (q.z * sin), (q.y * cos) + (q.w * sin), (q.z * cos) + (q.x * sin),
                    (q.w * cos) - (q.y * sin)};
  }
}

struct Spinners {
  std::vector<Quat> rotations;
  std::vector<float> speeds;
};

Spinners random_spinners(int count) {
  Spinners spinners;
  Random random(1);
  for (int index = 0; index < count; ++index) {
    spinners.rotations.push_back(
        normalize(Quat{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1), 1}));
    spinners.speeds.push_back(random.uniform(0, 10));
  }
  return spinners;
}

// libm rounds differently, so a result is the number of rotations that are close to its own.
Contender turning_in_orrery(const char* name, void (*install)(Module&),
                            const std::shared_ptr<const Spinners>& by_libm) {
  const auto stage = std::make_shared<Stage>(install, 1);
  for (std::size_t index = 0; index < by_libm->speeds.size(); ++index) {
    stage->world.create(Rotation{by_libm->rotations[index]}, RotationSpeed{by_libm->speeds[index]});
  }
  const auto close_ones = [stage, by_libm] {
    const std::vector ours = Query<const Rotation>(stage->world).values<Rotation>();
    std::uint64_t count = 0;
    for (std::size_t index = 0; index < ours.size(); ++index) {
      const Quat& a = ours[index];
      const Quat& b = by_libm->rotations[index];
      const float miss = length(Vec3{a.x - b.x, a.y - b.y, a.z - b.z}) + std::abs(a.w - b.w);
      count += miss < 1e-4F ? 1 : 0;
    }
    return count;
  };
  return {name, [stage] { stage->schedule.tick(); }, close_ones};
}

void compare_turning(int count, Report& report) {
  const auto arrays = std::make_shared<Spinners>(random_spinners(count));
  const auto install_tuned = [](Module& module) { module.system<turn_tuned>("turn"); };
  report.measure(
      {.title = fmt::format("turning {} cubes", count),
       .unit = "ns per cube",
       .scale = 1e9 / count,
       .warm_up_runs = 2,
       .turns = report.quick() ? 1 : 21,
       .runs_per_turn = 5,
       .contenders = {{"libm loop",
                       [arrays] { turn_by_libm(arrays->rotations, arrays->speeds, 1.F / 60); },
                       [arrays] { return arrays->rotations.size(); }},
                      turning_in_orrery("plain function", turning::install, arrays),
                      turning_in_orrery("tuned kernel", install_tuned, arrays)},
       .targets = {{"plain function", faster_by, 2.5, "libm loop"},
                   {"tuned kernel", faster_by, 3.5, "libm loop"}}});
}

}  // namespace

void turning_system(Report& report) {
  compare_turning(report.quick() ? 2001 : 200'000, report);
  if (!report.quick()) {
    compare_turning(1'000'000, report);
  }
}

}  // namespace orrery::bench
