#include "report/histogram.hpp"

#include <algorithm>
#include <cmath>

namespace orrery::bots {

double Histogram::value_of(int bucket) {
  return bucket == lowest_bucket ? 0
                                 : std::exp2(static_cast<double>(bucket) / buckets_per_doubling);
}

void Histogram::add(double value) {
  value = std::clamp(value, 0.0, largest_value);
  const double bucket = std::round(std::log2(value) * buckets_per_doubling);
  ++buckets[static_cast<int>(std::max<double>(bucket, lowest_bucket))];
  min = count == 0 ? value : std::min(min, value);
  max = std::max(max, value);
  sum += value;
  ++count;
}

void Histogram::merge(const Histogram& other) {
  if (other.count == 0) {
    return;
  }
  for (const auto& [bucket, samples] : other.buckets) {
    buckets[bucket] += samples;
  }
  min = count == 0 ? other.min : std::min(min, other.min);
  max = std::max(max, other.max);
  sum += other.sum;
  count += other.count;
}

Histogram Histogram::coarse() const {
  Histogram result{{}, count, sum, min, max};
  for (const auto& [bucket, samples] : buckets) {
    result.buckets[8 * static_cast<int>(std::lround(bucket / 8.0))] += samples;
  }
  return result;
}

double Histogram::percentile(double percent) const {
  double seen = 0;
  for (const auto& [bucket, samples] : buckets) {
    seen += static_cast<double>(samples);
    if (seen * 100 >= static_cast<double>(count) * percent) {
      return std::clamp(value_of(bucket), min, max);
    }
  }
  return max;
}

double Histogram::mean() const { return count == 0 ? 0 : sum / static_cast<double>(count); }

}  // namespace orrery::bots
