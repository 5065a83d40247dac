// What the bots of one run, or of several, have seen.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "report/metrics.hpp"
#include "report/timeline.hpp"

namespace orrery::bots {

/// Something that went wrong, however many bots it happened to.
struct Problem {
  /// The name of the count that it added to.
  std::string metric;
  /// A script's file and line, or nothing.
  std::string place;
  std::string message;
  /// The first that it happened to.
  std::uint64_t bot = 0;
  std::uint64_t count = 1;

  /// One line, safe for a terminal.
  [[nodiscard]] std::string to_string() const;
};

/// Keeps the first few different ones of each metric.
void add_problem(std::vector<Problem>& problems, const Problem& problem);

struct Report {
  void merge(const Report& other);

  std::string server;
  std::string scene;
  /// Seconds since 1970.
  double started = 0;
  double seconds = 0;
  std::uint64_t processes = 1;
  /// How many bots were to run each.
  std::map<std::string, std::uint64_t> scripts;
  /// Some bots could not keep up, so the load was lighter than asked and the times are too long.
  bool bottleneck = false;
  Metrics totals;
  Timeline timeline;
  std::vector<Problem> problems{};
  /// As the user wrote them.
  std::vector<std::string> thresholds{};
};

}  // namespace orrery::bots
