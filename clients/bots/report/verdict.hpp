// Whether a run passed: the checks that every run has, and the user's thresholds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/report.hpp"

namespace orrery::bots {

/// The values are the exit codes.
enum class Result : std::uint8_t { passed = 0, failed = 1, threshold_failed = 3, bottleneck = 4 };

struct Check {
  std::string name;
  std::string observed;
  Result result = Result::passed;
  /// Lines that say more about a failure.
  std::vector<std::string> details{};

  [[nodiscard]] bool passed() const { return result == Result::passed; }
};

struct Verdict {
  explicit Verdict(const Report& report);

  /// The first of them that failed decides the result.
  std::vector<Check> checks;
  Result result = Result::passed;
  /// One line on that check.
  std::string reason;
};

}  // namespace orrery::bots
