// What the log says of a world while it runs: a periodic line, and its warnings.
#pragma once

#include <span>
#include <string>

#include "base/tick_times.hpp"
#include "exchange/server_state.hpp"

namespace orrery::server {

class Log;

class Reporter {
 public:
  Reporter(const ServerState& state, Log& log) : state_(&state), log_(&log) {}

  void add_tick(TimePoint started, TimePoint now);
  /// Players can cause some, so only a few in each period are logged.
  void add_warnings(std::span<const std::string> warnings);

 private:
  const ServerState* state_;
  Log* log_;
  TickTimes times_;
  TimePoint since_ = Clock::now();
  std::uint64_t ticks_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t dropped_ = 0;
  std::size_t warnings_ = 0;
};

}  // namespace orrery::server
