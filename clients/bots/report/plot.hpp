// Plots as SVG, which style.css colours.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/histogram.hpp"

namespace orrery::bots {

struct Series {
  struct Point {
    double second;
    double value;
  };

  std::string label;
  std::vector<Point> points{};
};

/// Values over time. The area under the first series is filled.
std::string plot_over_time(std::span<const Series> series, double seconds);

/// Bars on a logarithmic axis, with those past the 99th percentile marked.
std::string plot_distribution(const Histogram& values);

}  // namespace orrery::bots
