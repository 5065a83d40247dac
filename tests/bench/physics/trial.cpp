#include "trial.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>

#include "overlap.hpp"

namespace orrery::bench {

Trial::Trial(std::string title, Layout layout, std::unique_ptr<Engine> engine)
    : name(std::move(title)), layout_(std::move(layout)), engine_(std::move(engine)) {}

Contender Trial::contender() {
  if (missing()) {
    return {name};
  }
  const auto count_broken = [this] {
    return static_cast<std::uint64_t>(std::ranges::count_if(
        engine_->poses(), [](const Pose& pose) { return !std::isfinite(length(pose.position)); }));
  };
  return {name, [this] { engine_->step(); }, count_broken};
}

void Trial::mark() {
  if (!missing()) {
    layout_ = now();
  }
}

Trial::Quality Trial::quality() const {
  const std::vector<Pose> poses = engine_->poses();
  Quality found;
  int counted = 0;
  for (std::size_t index = 0; index < poses.size(); ++index) {
    const Layout::Body& body = layout_.bodies[index];
    const Vec3& position = poses[index].position;
    if (body.motion == Layout::Motion::fixed) {
      continue;
    }
    if (position.y < 0) {
      ++found.lost;
      continue;
    }
    const double drift = length(position - body.pose.position);
    found.largest_drift = std::max(found.largest_drift, drift);
    found.mean_drift += drift;
    found.mean_height += position.y;
    ++counted;
  }
  found.mean_drift /= std::max(counted, 1);
  found.mean_height /= std::max(counted, 1);
  return found;
}

void Trial::describe(const std::string& work, Report& report) const {
  if (missing()) {
    return;
  }
  const Quality found = quality();
  report.add_row(work, name,
                 {{"mean drift", "cm", 100 * found.mean_drift},
                  {"largest", "cm", 100 * found.largest_drift},
                  {"deepest overlap", "cm", 100 * deepest_overlap(now())},
                  {"mean height", "m", found.mean_height},
                  {"lost", "bodies", static_cast<double>(found.lost)}});
}

void Trial::check_against(const Trial& peer) const {
  if (peer.missing()) {
    return;
  }
  const Quality ours = quality();
  const Quality theirs = peer.quality();
  const auto lost_more = static_cast<double>(ours.lost - theirs.lost);
  if (std::abs(ours.mean_height - theirs.mean_height) > 0.1 * theirs.mean_height ||
      lost_more > 0.01 * static_cast<double>(layout_.bodies.size())) {
    throw std::runtime_error(
        fmt::format("{} has its bodies {:.2f} m high and lost {}, but {} has {:.2f} m and lost {}",
                    name, ours.mean_height, ours.lost, peer.name, theirs.mean_height, theirs.lost));
  }
}

Layout falling_pile(bool quick) {
  return shipped_layout("pile", quick ? "bodies=300" : "bodies=10000");
}

const Layout& settled_pile(bool quick) {
  static const Layout settled = [quick] {
    const Layout falling = falling_pile(quick);
    const auto engine = make_orrery(falling, 2);
    for (int step = 0; step < 7 * steps_per_second; ++step) {
      engine->step();
    }
    Layout layout = falling.with_poses(engine->poses());
    std::erase_if(layout.bodies, [](const Layout::Body& body) { return body.pose.position.y < 0; });
    return layout;
  }();
  return settled;
}

}  // namespace orrery::bench
