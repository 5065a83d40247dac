#include "histogram.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace orrery::bots {
namespace {

constexpr std::size_t buckets_per_doubling = 128;
// 2^44 ns is nearly five hours.
constexpr std::size_t buckets = 44 * buckets_per_doubling;

}  // namespace

Histogram::Histogram() : counts_(buckets) {}

void Histogram::add(std::chrono::nanoseconds time) {
  const double doublings = std::log2(std::max(1.0, static_cast<double>(time.count())));
  ++counts_[std::min(static_cast<std::size_t>(doublings * buckets_per_doubling), buckets - 1)];
  ++total_;
}

void Histogram::merge(const Histogram& other) {
  std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus{});
  total_ += other.total_;
}

double Histogram::percentile_ms(unsigned percent) const {
  std::uint64_t seen = 0;
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    seen += counts_[bucket];
    if (seen != 0 && seen * 100 >= total_ * percent) {
      const double nanoseconds =
          std::exp2((static_cast<double>(bucket) + 0.5) / buckets_per_doubling);
      return std::round(nanoseconds / 1e3) / 1e3;
    }
  }
  return 0;
}

}  // namespace orrery::bots
