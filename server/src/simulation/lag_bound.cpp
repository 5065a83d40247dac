#include "simulation/lag_bound.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <orrery/ecs/detail/tick_count.hpp>
#include <orrery/ecs/rewind.hpp>

#include "simulation/simulation.hpp"

namespace orrery::server {
namespace {

constexpr float fractions_per_tick = 256;

std::uint32_t allowed_lag(const World& world, double round_trip_seconds,
                          unsigned ticks_per_snapshot) {
  const unsigned rate = world.settings().tick_rate;
  const auto on_this_link = [&](double allowance_seconds) {
    return std::round((round_trip_seconds + allowance_seconds) * rate) + (2.0 * ticks_per_snapshot);
  };
  if (!detail::rewinds(world)) {
    return static_cast<std::uint32_t>(
        std::min<double>(on_this_link(LagBound::plain_allowance_seconds), UINT32_MAX));
  }
  const RewindSettings settings = detail::rewind_settings(world);
  const auto limit = static_cast<double>(detail::ticks_in(settings.limit_seconds, rate));
  return static_cast<std::uint32_t>(
      std::max(1.0, std::min(on_this_link(settings.allowance_seconds), limit)));
}

}  // namespace

ViewDelay view_delay_of(const Entry::Delay& delay) {
  return {static_cast<float>(delay.fractions) / fractions_per_tick, delay.allowed_ticks,
          delay.ticks_per_snapshot};
}

LagBound::LagBound(Simulation& simulation, double round_trip_seconds, unsigned ticks_per_snapshot)
    : simulation_(&simulation),
      ticks_per_snapshot_(ticks_per_snapshot),
      allowed_ticks_(allowed_lag(simulation.world(), round_trip_seconds, ticks_per_snapshot)) {}

protocol::Answer LagBound::apply_input(Entity player, protocol::Input input) const {
  const std::uint64_t next = simulation_->world().time().tick + 1;
  const std::uint64_t earliest = next - std::min<std::uint64_t>(next, allowed_ticks_);
  const std::uint64_t seen = std::clamp(input.seen, earliest, next - 1);
  const bool as_said = seen == input.seen && seen != next - 1;
  protocol::Answer answer = simulation_->apply(
      {Entry::Kind::input, player, input.tick, seen, {}, {}, std::move(input.values)});
  if (answer.outcome == protocol::Outcome::accepted) {
    const float fraction = as_said ? static_cast<float>(input.seen_fraction) : 0;
    set_delay(player, static_cast<double>(next - seen) - (fraction / fractions_per_tick));
  }
  return answer;
}

void LagBound::renew(Entity player) const {
  const auto* delay = simulation_->world().find<ViewDelay>(player);
  // A system or an admin may have written anything there.
  const bool has_delay = delay != nullptr && delay->ticks > 0;
  set_delay(player, has_delay ? std::min<double>(delay->ticks, allowed_ticks_) : 0);
}

void LagBound::set_delay(Entity player, double ticks) const {
  const World& world = simulation_->world();
  if (!detail::rewinds(world)) {
    return;
  }
  const Entry::Delay delay{static_cast<std::uint32_t>(ticks * fractions_per_tick), allowed_ticks_,
                           ticks_per_snapshot_};
  if (const auto* old = world.find<ViewDelay>(player);
      old == nullptr || *old != view_delay_of(delay)) {
    simulation_->apply({.kind = Entry::Kind::delay, .who = player, .delay = delay});
  }
}

}  // namespace orrery::server
