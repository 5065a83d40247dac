#include "report/threshold.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>

namespace orrery::bots {
namespace {

std::optional<double> finite_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const bool valid = error == std::errc() && end == text.end() && std::isfinite(value);
  return valid ? std::optional(value) : std::nullopt;
}

/// p99, p(99.9) or med.
std::optional<double> percent_in(std::string_view statistic) {
  std::optional<double> percent;
  if (statistic == "med") {
    percent = 50;
  } else if (statistic.starts_with("p(") && statistic.ends_with(')')) {
    percent = finite_number(statistic.substr(2, statistic.size() - 3));
  } else if (statistic.starts_with('p')) {
    percent = finite_number(statistic.substr(1));
  }
  return percent >= 0 && percent <= 100 ? percent : std::nullopt;
}

bool one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

}  // namespace

Threshold::Threshold(const std::string& text) {
  const auto require = [&](bool condition, std::string_view advice) {
    if (!condition) {
      throw std::invalid_argument(fmt::format("the threshold '{}' {}", text, advice));
    }
  };
  std::string rest = text;
  std::erase(rest, ' ');
  const auto cut = [&rest](std::size_t length) {
    std::string front = rest.substr(0, length);
    rest.erase(0, length);
    return front;
  };
  metric_ = cut(rest.find_first_of(".:<>=!"));
  statistic_ = cut(rest.find_first_of("<>=!")).erase(0, 1);
  comparison_ = cut(rest.find_first_not_of("<>=!"));
  const std::optional<double> limit = finite_number(rest);
  require(metric::is_valid_name(metric_) && limit &&
              one_of(comparison_, {"<", "<=", ">", ">=", "==", "!="}),
          "should look like 'rtt_ms.p99<50' or 'dropped_ticks==0'");
  limit_ = limit.value_or(0);

  percent_ = percent_in(statistic_);
  const bool of_values = percent_ || one_of(statistic_, {"avg", "min", "max"});
  require(of_values || one_of(statistic_, {"", "count", "rate"}),
          "needs one of these after the dot: avg, min, med, max, pN, count, rate");
  require(!of_values || !metric::is_count(metric::script_key(metric_)),
          "is on a count, which has only a rate");
  require(!statistic_.empty() || !metric::is_time(metric_),
          fmt::format("needs a statistic, as in {}.p99", metric_));
}

std::optional<double> Threshold::observe(const Report& report) const {
  const Metrics& totals = report.totals;
  const std::string own = metric::script_key(metric_);
  const std::string& key =
      totals.counts.contains(own) || totals.histograms.contains(own) ? own : metric_;
  const Histogram& values = totals.histogram(key);
  const bool counted = metric::is_count(key) || totals.counts.contains(key);
  if (statistic_.empty()) {
    return counted ? std::optional(totals.count(key)) : std::nullopt;
  }
  if (statistic_ == "count" || statistic_ == "rate") {
    const double count = counted ? totals.count(key) : static_cast<double>(values.count);
    return statistic_ == "count" ? count : count / std::max(report.seconds, 1e-3);
  }
  if (values.count == 0) {
    return std::nullopt;
  }
  if (percent_) {
    return values.percentile(*percent_);
  }
  if (statistic_ == "avg") {
    return values.mean();
  }
  return statistic_ == "min" ? values.min : values.max;
}

bool Threshold::allows(double value) const {
  if (comparison_ == "!=") {
    return value != limit_;
  }
  if (value == limit_) {
    return comparison_.ends_with('=');
  }
  return comparison_.starts_with(value < limit_ ? '<' : '>');
}

}  // namespace orrery::bots
