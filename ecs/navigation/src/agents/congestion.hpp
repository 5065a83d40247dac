// Measures where a grid's crowds are dense and slow, so that its flow fields lead round those
// places.
#pragma once

#include "agents/step_context.hpp"

namespace orrery::navigation::detail {

class CongestionMeter {
 public:
  /// It then needs every body.
  static bool is_due(const StepContext& step);
  /// It leaves the levels empty while there is no jam worth a detour.
  void measure(const StepContext& step, std::span<const Body> bodies);

 private:
  std::vector<std::uint32_t> loads_;
};

}  // namespace orrery::navigation::detail
