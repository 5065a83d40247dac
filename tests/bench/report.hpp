// What a run of the benchmarks found. Each finding is printed as it comes, and all the targets
// again at the end, as one table.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "comparison.hpp"

namespace orrery::bench {

/// A figure that needs no peer.
struct Figure {
  std::string work;
  std::string unit;
  double value = 0;
  /// It has no target if it has neither.
  double at_most = -1;
  double at_least = -1;
};

/// Measurements over a range of sizes, for a plot.
struct Series {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<double>> rows{};
};

class Report {
 public:
  explicit Report(bool quick);
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  ~Report();

  /// A quick run is too small to say anything of speed, and only checks the results.
  [[nodiscard]] bool quick() const { return quick_; }

  /// Gives each contender's median, or NaN for one that is missing. Throws if results differ.
  std::vector<double> measure(const Comparison& comparison);
  void add(const Figure& figure);
  void add(const Series& series);
  /// Several figures of one contender, on one line. They have no targets.
  void add_row(const std::string& work, const std::string& contender,
               const std::vector<Figure>& figures);

  void print_targets() const;
  [[nodiscard]] std::string json() const;

 private:
  struct Findings;

  bool quick_;
  std::unique_ptr<Findings> findings_;
};

}  // namespace orrery::bench
