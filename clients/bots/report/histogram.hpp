// Counts of values in buckets that are about 1% wide. Its memory is bounded, and histograms add.
#pragma once

#include <cstdint>
#include <map>

namespace orrery::bots {

struct Histogram {
  /// Bucket b holds the values nearest to 2^(b / 64). The lowest also holds 0.
  static constexpr int buckets_per_doubling = 64;
  static constexpr int lowest_bucket = -20 * buckets_per_doubling;
  static constexpr int highest_bucket = 50 * buckets_per_doubling;
  static constexpr double largest_value = 1e15;

  static double value_of(int bucket);

  void add(double value);
  void merge(const Histogram& other);
  /// The same in an eighth of the buckets.
  [[nodiscard]] Histogram coarse() const;

  // These are 0 if it is empty.
  /// The least value that this percentage of the samples do not exceed.
  [[nodiscard]] double percentile(double percent) const;
  [[nodiscard]] double mean() const;

  std::map<int, std::uint64_t> buckets;
  std::uint64_t count = 0;
  double sum = 0;
  double min = 0;
  double max = 0;
};

}  // namespace orrery::bots
