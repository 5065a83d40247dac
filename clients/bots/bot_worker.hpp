// A number of bots on one thread, which starts and stops each on time and watches its own lag.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <thread>

#include "dropped_ticks.hpp"
#include "metrics_collector.hpp"
#include "run_options.hpp"

namespace orrery::bots {

class BotWorker {
 public:
  /// Throws ConnectionError if the host is unknown.
  BotWorker(const RunOptions& run_options, std::span<const Assignment> plan,
            std::shared_ptr<DroppedTicks> dropped_ticks);
  BotWorker(const BotWorker&) = delete;
  BotWorker& operator=(const BotWorker&) = delete;
  ~BotWorker();

  void start(Clock::time_point now);
  /// The collector closes, and the bots have a moment in which to leave.
  void dismiss();
  /// Call it ten times a second. Returns whether the thread is still at work, and rethrows what
  /// ended it. A thread that a script has held for 5 s is given up, with a note in the collector.
  bool check();

  [[nodiscard]] MetricsCollector& collector();
  /// For more than a quarter of the time it was over 100 ms late. Known once it has ended.
  [[nodiscard]] bool overloaded() const;

 private:
  struct State;

  std::shared_ptr<State> state_;
  std::thread thread_;
  std::uint64_t turns_seen_ = 0;
  int checks_in_this_turn_ = 0;
};

}  // namespace orrery::bots
