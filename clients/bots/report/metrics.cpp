#include "report/metrics.hpp"

#include <algorithm>
#include <cctype>

namespace orrery::bots {
namespace {

template <class Map>
auto& entry(Map& map, std::string_view name) {
  const auto found = map.find(name);
  return found != map.end() ? found->second : map[std::string(name)];
}

}  // namespace

bool metric::is_count(std::string_view name) {
  return std::ranges::find(counts, name, &Metric::name) != counts.end() ||
         std::ranges::find(optional_counts, name, &Metric::name) != optional_counts.end();
}

bool metric::is_time(std::string_view name) {
  return std::ranges::find(times, name, &Metric::name) != times.end();
}

bool metric::is_valid_name(std::string_view name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, allowed);
}

std::string metric::script_key(std::string_view name) {
  const bool taken = std::ranges::count(optional_counts, name, &Metric::name) != 0;
  return std::string(name) + (taken ? " (script)" : "");
}

std::string metric::script_name(std::string_view key) {
  return std::string(key.substr(0, key.find(' ')));
}

void Metrics::add(std::string_view name, double amount) { entry(counts, name) += amount; }

void Metrics::record(std::string_view name, double value) { entry(histograms, name).add(value); }

void Metrics::merge(const Metrics& other) {
  for (const auto& [name, amount] : other.counts) {
    counts[name] += amount;
  }
  for (const auto& [name, values] : other.histograms) {
    histograms[name].merge(values);
  }
}

void Metrics::overlay(const Metrics& other) {
  const std::string_view dropped = metric::dropped_ticks.name;
  const double seen_by_both = std::min(count(dropped), other.count(dropped));
  merge(other);
  add(dropped, -seen_by_both);
}

double Metrics::count(std::string_view name) const {
  const auto found = counts.find(name);
  return found != counts.end() ? found->second : 0;
}

const Histogram& Metrics::histogram(std::string_view name) const {
  static const Histogram empty;
  const auto found = histograms.find(name);
  return found != histograms.end() ? found->second : empty;
}

}  // namespace orrery::bots
