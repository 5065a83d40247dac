// A condition on a report, in the manner of k6: `rtt_ms.p99<50`, `dropped_ticks==0`.
#pragma once

#include <optional>
#include <string>

#include "report/report.hpp"

namespace orrery::bots {

class Threshold {
 public:
  /// Throws std::invalid_argument.
  explicit Threshold(const std::string& text);

  [[nodiscard]] const std::string& metric() const { return metric_; }
  /// Nothing if the metric has no samples.
  [[nodiscard]] std::optional<double> observe(const Report& report) const;
  [[nodiscard]] bool allows(double value) const;

 private:
  std::string metric_;
  std::string statistic_;
  std::optional<double> percent_;
  std::string comparison_;
  double limit_ = 0;
};

}  // namespace orrery::bots
