// Where the time of a world's recent ticks has gone. It keeps the totals as they were one and two
// seconds of ticks ago, so a paused world goes on showing those that it last ran.
#pragma once

#include <array>
#include <chrono>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::server {

class Simulation;

/// What the host does around the systems.
enum class Chore : std::uint8_t { input, journal, snapshot, delivery };
inline constexpr std::array<std::string_view, 4> chore_names{"commands and input", "journal",
                                                             "snapshot", "events and answers"};

/// Only the tick thread uses it. The simulation must outlive it.
class TickCosts {
 public:
  using Milliseconds = std::chrono::duration<double, std::milli>;

  struct System {
    Milliseconds run{};
    Milliseconds index{};
    Milliseconds playback{};
  };

  struct Figures {
    std::uint64_t ticks = 0;
    std::map<std::string, System> systems{};
    /// What belongs to no system.
    std::vector<std::pair<std::string_view, Milliseconds>> overheads{};
  };

  explicit TickCosts(Simulation& simulation) : simulation_(&simulation) {}

  /// For the caller to add to.
  [[nodiscard]] std::chrono::nanoseconds& total_of(Chore chore) {
    return chores_.at(static_cast<std::size_t>(chore));
  }
  void end_tick();

  /// Means for one tick. What a system has done only once is no cost per tick, and is left out.
  [[nodiscard]] Figures per_tick() const;

 private:
  [[nodiscard]] Figures totals() const;

  Simulation* simulation_;
  std::array<std::chrono::nanoseconds, chore_names.size()> chores_{};
  Figures older_;
  Figures newer_;
};

}  // namespace orrery::server
