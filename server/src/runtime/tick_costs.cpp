#include "runtime/tick_costs.hpp"

#include <algorithm>
#include <utility>

#include <orrery/ecs/detail/schedule_times.hpp>

#include "simulation/simulation.hpp"

namespace orrery::server {

void TickCosts::end_tick() {
  World& world = simulation_->world();
  if (world.extension<detail::ScheduleTimes>().ticks - newer_.ticks >= world.settings().tick_rate) {
    older_ = std::exchange(newer_, totals());
  }
}

TickCosts::Figures TickCosts::totals() const {
  const auto& times = simulation_->world().extension<detail::ScheduleTimes>();
  Figures figures{
      .ticks = times.ticks,
      .overheads = {{"transforms", times.transforms}, {"command sorting", times.sorting}}};
  for (const SystemReport& system : simulation_->schedule().systems()) {
    const auto [index, playback] = times.systems.at(system.name);
    figures.systems[system.name] = {system.all_runs, index, playback};
  }
  for (std::size_t chore = 0; chore < chores_.size(); ++chore) {
    figures.overheads.emplace_back(chore_names.at(chore), chores_.at(chore));
  }
  return figures;
}

TickCosts::Figures TickCosts::per_tick() const {
  Figures figures = totals();
  figures.ticks -= older_.ticks;
  const auto ticks = static_cast<double>(std::max<std::uint64_t>(figures.ticks, 1));
  for (const SystemReport& system : simulation_->schedule().systems()) {
    const auto found = older_.systems.find(system.name);
    const System before = found != older_.systems.end() ? found->second : System{};
    System& own = figures.systems.at(system.name);
    const double share = system.runs > 1 ? 1 / ticks : 0;
    own = {(own.run - before.run) * share, (own.index - before.index) / ticks,
           (own.playback - before.playback) * share};
  }
  for (std::size_t place = 0; auto& [name, time] : figures.overheads) {
    time -= older_.overheads.empty() ? Milliseconds{} : older_.overheads[place++].second;
    time /= ticks;
  }
  return figures;
}

}  // namespace orrery::server
