// Turns predicted ticks into poses for frames. Ticks come in steps, so it draws between the last
// two on a clock of its own. A correction leaves what is drawn where it was, and the gap then
// fades.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "history.hpp"

namespace orrery::prediction {

class Smoother {
 public:
  /// By key.
  using Poses = std::map<std::uint64_t, Pose>;

  /// The history is never drawn further back than this.
  static constexpr std::uint64_t max_lag = 8;

  Smoother(const PredictionRules& rules, unsigned tick_rate)
      : rules_(&rules), tick_rate_(tick_rate) {}

  /// `change` rewrites the history.
  void correct(const History& history, const std::function<void()>& change);
  Poses frame(const History& history, double seconds);

 private:
  /// Of the history, with no offsets.
  Poses sample(const History& history);

  const PredictionRules* rules_;
  unsigned tick_rate_;
  std::optional<double> last_frame_at_;
  double tick_ = 0;
  Poses offsets_;
};

}  // namespace orrery::prediction
