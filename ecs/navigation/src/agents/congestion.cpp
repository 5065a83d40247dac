#include "agents/congestion.hpp"

namespace orrery::navigation::detail {

namespace {

bool matters(const StepContext& step) {
  return step.grounds->grid() != nullptr && !step.state->fields.empty() &&
         step.settings.congestion > 0;
}

}  // namespace

bool CongestionMeter::is_due(const StepContext& step) {
  const auto period = static_cast<std::uint64_t>(std::max(0.5F / step.dt, 1.F));
  return matters(step) && step.state->steps % period == period - 1;
}

void CongestionMeter::measure(const StepContext& step, std::span<const Body> bodies) {
  std::vector<std::uint8_t>& levels = step.state->congestion.levels;
  if (!matters(step)) {
    levels.clear();
  }
  if (!is_due(step)) {
    return;
  }
  const GridGround& ground = step.grounds->grid()->ground(1);
  // A load is the share of a block that agents cover, in 65,536ths. A slow one counts for more.
  const float unit = 65'536 * pi / squared(ground.block_side());
  loads_.assign(ground.blocks().size(), 0);
  for (const Body& body : bodies) {
    if (body.kind >= Body::Kind::walking) {
      const float delay =
          body.kind == Body::Kind::walking ? static_cast<float>(body.delay) / 255 : 0.5F;
      const float load = unit * squared(body.radius) * (0.3F + delay);
      loads_[ground.block_of(body.position)] +=
          static_cast<std::uint32_t>(std::min(load, 65'536.F));
    }
  }
  levels.resize(loads_.size());
  constexpr float slowness_when_covered = 30;
  const float weight =
      std::min(step.settings.congestion, 10.F) * 16 * slowness_when_covered / 65'536;
  int most = 0;
  for (std::size_t block = 0; block < levels.size(); ++block) {
    const auto now = static_cast<int>(std::min(static_cast<float>(loads_[block]) * weight, 255.F));
    // It follows slowly, or all would rush from one street to the next and back.
    constexpr int slow = 4;
    const int level =
        ((levels[block] * (slow - 1)) + now + (now > levels[block] ? slow - 1 : 0)) / slow;
    levels[block] = static_cast<std::uint8_t>(level);
    most = std::max(most, level);
  }
  if (most == 0) {
    levels.clear();
  }
}

}  // namespace orrery::navigation::detail
