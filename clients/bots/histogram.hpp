// Counts of durations in buckets that are under 1% wide. Its memory is fixed, and histograms add.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

namespace orrery::bots {

class Histogram {
 public:
  Histogram();

  void add(std::chrono::nanoseconds time);
  void merge(const Histogram& other);

  /// The least value that this percentage of the samples do not exceed. 0 if there are none.
  [[nodiscard]] double percentile_ms(unsigned percent) const;

 private:
  std::vector<std::uint64_t> counts_;
  std::uint64_t total_ = 0;
};

}  // namespace orrery::bots
