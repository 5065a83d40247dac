// Rays, capsule sweeps and characters against the settled pile, whose poses every engine is given.
#include <chrono>
#include <cmath>

#include <fmt/format.h>

#include <orrery/ecs/random.hpp>

#include "trial.hpp"
#include "workloads.hpp"

namespace orrery::bench {
namespace {

using Cast = void (Engine::*)(std::span<const Ray>, std::span<float>);

/// A height from which a capsule touches nothing.
float above(const Layout& layout) {
  float top = 0;
  for (const Layout::Body& body : layout.bodies) {
    top = std::max(top, body.pose.position.y);
  }
  return top + 3;
}

/// Somewhere inside the rim of the hills.
Vec3 spot_in(const Layout& layout, float height, Random& random) {
  const float half = 0.7F * layout.half_width();
  return {random.uniform(-half, half), height, random.uniform(-half, half)};
}

/// Each goes from a random spot over the pile towards another under it, so they slant in all ways.
std::vector<Ray> rays_into(const Layout& layout, std::size_t count) {
  Random random(1);
  const float height = above(layout);
  std::vector<Ray> rays(count);
  for (Ray& ray : rays) {
    ray.origin = spot_in(layout, height, random);
    ray.direction = normalize(spot_in(layout, 0, random) - ray.origin);
  }
  return rays;
}

struct Caster {
  std::string name;
  std::unique_ptr<Engine> engine;
  /// A slow engine does only one cast in so many, and its time is multiplied by as much.
  std::size_t one_in = 1;
  std::vector<float> distances{};
};

/// The peers round off corners, so a cast that grazes one may hit something else.
void check_hits(const std::string& work, const Caster& ours, const Caster& peer, Report& report) {
  double agreed = 0;
  for (std::size_t index = 0; index < peer.distances.size(); ++index) {
    agreed += std::abs(ours.distances[index] - peer.distances[index]) < 0.05F ? 1 : 0;
  }
  const double share = 100 * agreed / static_cast<double>(peer.distances.size());
  report.add({fmt::format("{} within 5 cm of ours, by {}", work, peer.name), "%", share});
  if (share < 90) {
    throw std::runtime_error(fmt::format("{} hit something else in {}", work, peer.name));
  }
}

void compare_casts(const std::string& work, Cast cast, const std::vector<Ray>& rays,
                   std::span<Caster> casters, Report& report) {
  Comparison comparison{.title = fmt::format("queries: {} {} into the pile", rays.size(), work),
                        .unit = "ms",
                        .scale = 1e3,
                        .warm_up_runs = 1,
                        .turns = report.quick() ? 1 : 5,
                        .targets = {{"Orrery", faster_by, 1, "Jolt"}}};
  for (Caster& caster : casters) {
    Contender& contender = comparison.contenders.emplace_back(Contender{caster.name});
    if (caster.engine) {
      caster.distances.resize(rays.size() / caster.one_in);
      contender.run = [&] {
        (*caster.engine.*cast)(std::span(rays).first(caster.distances.size()), caster.distances);
      };
      contender.meter = [&caster, start = std::chrono::steady_clock::now()] {
        const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
        return spent.count() * static_cast<double>(caster.one_in);
      };
      // Each is aimed at the ground, so only the odd one may miss, between two triangles.
      contender.result = [&] {
        return static_cast<std::uint64_t>(std::ranges::count(caster.distances, cast_reach) >
                                          std::ssize(rays) / 1000);
      };
    }
  }
  report.measure(comparison);
  for (const Caster& peer : casters.subspan(1)) {
    if (peer.engine) {
      check_hits(work, casters.front(), peer, report);
    }
  }
}

/// The pile is fixed, so that the time is that of the characters alone.
Layout pile_with_characters(std::size_t count, bool quick) {
  Layout layout = settled_pile(quick).with_motion(Layout::Motion::fixed);
  Random random(2);
  const float height = above(layout);
  std::vector<Ray> drops(count);
  for (Ray& drop : drops) {
    drop = {spot_in(layout, height, random), -up};
  }
  std::vector<float> distances(count);
  make_orrery(layout, 1)->sweep_capsules(drops, distances);
  layout.shapes.push_back({person});
  for (std::size_t index = 0; index < count; ++index) {
    layout.bodies.push_back({layout.shapes.size() - 1,
                             Layout::Motion::walking,
                             {drops[index].at(distances[index] - 0.1F)}});
  }
  return layout;
}

}  // namespace

void queries(Report& report) {
  const Layout& layout = settled_pile(report.quick());
  const std::size_t sweeps = report.quick() ? 1000 : 10'000;
  std::array casters{Caster{"Orrery", make_orrery(layout, 1)}, Caster{"Jolt", make_jolt(layout, 1)},
                     Caster{"Bullet, from a tenth of them", make_bullet(layout), 10}};
  compare_casts("rays", &Engine::cast_rays, rays_into(layout, 10 * sweeps), casters, report);
  compare_casts("capsule sweeps", &Engine::sweep_capsules, rays_into(layout, sweeps), casters,
                report);
}

void characters(Report& report) {
  const std::size_t count = report.quick() ? 100 : 1000;
  const Layout layout = pile_with_characters(count, report.quick());
  Trial ours("Orrery", layout, make_orrery(layout, 1));
  Trial jolt("Jolt's CharacterVirtual", layout, make_jolt(layout, 1));
  report.measure({.title = fmt::format("characters: {} walk on the pile, 180 steps", count),
                  .unit = "ms per step",
                  .scale = 1e3,
                  .warm_up_runs = 20,
                  .turns = 9,
                  .runs_per_turn = 16,
                  .contenders = {ours.contender(), jolt.contender()},
                  .targets = {{ours.name, faster_by, 2, jolt.name}}});
  ours.describe("characters", report);
  jolt.describe("characters", report);
  ours.check_against(jolt);
  // Characters that are stuck would be cheap.
  if (!jolt.missing() && ours.quality().mean_drift < jolt.quality().mean_drift / 2) {
    throw std::runtime_error("our characters got less than half as far as Jolt's");
  }
}

}  // namespace orrery::bench
