#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/simd.hpp>

namespace orrery::bench {
namespace {

using Json = nlohmann::ordered_json;

double quartile(Samples samples, std::size_t quarters) {
  std::ranges::sort(samples);
  return samples.empty() ? std::nan("") : samples[(samples.size() - 1) * quarters / 4];
}

/// Turn by turn. It is empty if either side is missing.
Samples ratios(const Samples& above, const Samples& below) {
  Samples result(std::min(above.size(), below.size()));
  std::ranges::transform(above, below, result.begin(), std::divides{});
  return result;
}

std::string with_spread(const Samples& samples) {
  return samples.empty() ? "missing"
                         : fmt::format("{:.2f} ({:.2f} to {:.2f})", quartile(samples, 2),
                                       quartile(samples, 1), quartile(samples, 3));
}

std::string figure_text(double value) {
  return std::isnan(value) ? "missing"
                           : fmt::format("{:.{}f}", value, value < 10 ? 2 : int{value < 100});
}

std::size_t index_of(const Comparison& comparison, const std::string& name) {
  const auto found = std::ranges::find(comparison.contenders, name, &Contender::name);
  if (found == comparison.contenders.end()) {
    throw std::logic_error(fmt::format("{} has no contender {}", comparison.title, name));
  }
  return static_cast<std::size_t>(found - comparison.contenders.begin());
}

void print_now(const std::string& text) {
  fmt::print("{}\n", text);
  std::fflush(stdout);
}

}  // namespace

struct Report::Findings {
  void judge(const Comparison& comparison, const Target& target, const Samples& ours,
             const Samples& peer);

  Json targets = Json::array();
  Json comparisons = Json::array();
  Json figures = Json::array();
  Json series = Json::array();
  std::vector<std::string> table;
};

void Report::Findings::judge(const Comparison& comparison, const Target& target,
                             const Samples& ours, const Samples& peer) {
  const bool is_cost = target.kind == costs_at_most;
  const Samples turns = is_cost ? ratios(ours, peer) : ratios(peer, ours);
  const double ratio = quartile(turns, 2);
  const bool met = is_cost ? ratio <= target.bound : ratio >= target.bound;
  const char* failure = turns.empty() ? "missing" : "missed";
  const char* verdict = met ? "met" : failure;
  targets.push_back({{"work", comparison.title},
                     {"unit", comparison.unit},
                     {"contender", target.ours},
                     {"ours", quartile(ours, 2)},
                     {"peer", target.peer},
                     {"peers", quartile(peer, 2)},
                     {"ratio_of", is_cost ? "cost" : "speed"},
                     {"ratio", ratio},
                     {"quartiles", {quartile(turns, 1), quartile(turns, 3)}},
                     {is_cost ? "at_most" : "at_least", target.bound},
                     {"verdict", verdict}});
  const std::string aim =
      fmt::format("{} {:.3g}", is_cost ? "cost at most" : "speed at least", target.bound);
  print_now(fmt::format("  {} beside {}: {}, {}: {}", target.ours, target.peer, with_spread(turns),
                        aim, verdict));
  table.push_back(fmt::format("{:<8}{:>8}{:>9}  {:<15}{:<28}{:<21}{}: {} beside {}", verdict,
                              figure_text(quartile(ours, 2)), figure_text(quartile(peer, 2)),
                              comparison.unit, with_spread(turns), aim, comparison.title,
                              target.ours, target.peer));
}

Report::Report(bool quick) : quick_(quick), findings_(std::make_unique<Findings>()) {
  print_now(fmt::format("{} processors, vector code: {}. Figures are medians, with quartiles.",
                        JobPool::available_threads(), instruction_set(Simd::best)));
}

Report::~Report() = default;

std::vector<double> Report::measure(const Comparison& comparison) {
  const std::vector<Samples> samples = take_turns(comparison);
  print_now(fmt::format("\n{}\n  {:<32}{:>16}   as a ratio to the first", comparison.title, "",
                        comparison.unit));
  std::vector<double> medians;
  Json contenders = Json::array();
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const std::string& name = comparison.contenders[index].name;
    medians.push_back(quartile(samples[index], 2));
    print_now(fmt::format("  {:<32}{:>16}   {}", name, figure_text(medians.back()),
                          with_spread(ratios(samples[index], samples.front()))));
    contenders.push_back(
        {{"name", name},
         {"median", medians.back()},
         {"quartiles", {quartile(samples[index], 1), quartile(samples[index], 3)}}});
  }
  findings_->comparisons.push_back(
      {{"work", comparison.title}, {"unit", comparison.unit}, {"contenders", contenders}});
  for (const Target& target : comparison.targets) {
    findings_->judge(comparison, target, samples[index_of(comparison, target.ours)],
                     samples[index_of(comparison, target.peer)]);
  }
  return medians;
}

void Report::add(const Figure& figure) {
  Json row{{"work", figure.work}, {"unit", figure.unit}, {"ours", figure.value}};
  const std::string line =
      fmt::format("  {}: {} {}", figure.work, figure_text(figure.value), figure.unit);
  if (figure.at_most < 0 && figure.at_least < 0) {
    print_now(line);
    findings_->figures.push_back(row);
    return;
  }
  const bool is_cost = figure.at_most >= 0;
  const double bound = is_cost ? figure.at_most : figure.at_least;
  const bool met = is_cost ? figure.value <= bound : figure.value >= bound;
  const char* verdict = met ? "met" : "missed";
  const std::string aim = fmt::format("at {} {:g}", is_cost ? "most" : "least", bound);
  print_now(fmt::format("{}, {}: {}", line, aim, verdict));
  row[is_cost ? "at_most" : "at_least"] = bound;
  row["verdict"] = verdict;
  findings_->targets.push_back(row);
  findings_->table.push_back(fmt::format("{:<8}{:>8}{:>9}  {:<43}{:<21}{}", verdict,
                                         figure_text(figure.value), "", figure.unit, aim,
                                         figure.work));
}

void Report::add(const Series& series) {
  std::string text = "\n" + series.title + "\n";
  for (const std::string& column : series.columns) {
    text += "  " + column;
  }
  for (const std::vector<double>& row : series.rows) {
    text += '\n';
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += fmt::format("{:>{}.{}f}", row[column], series.columns.at(column).size() + 2,
                          row[column] == std::floor(row[column]) ? 0 : 1);
    }
  }
  print_now(text);
  findings_->series.push_back(
      {{"title", series.title}, {"columns", series.columns}, {"rows", series.rows}});
}

void Report::add_row(const std::string& work, const std::string& contender,
                     const std::vector<Figure>& figures) {
  std::vector<std::string> parts;
  for (const Figure& figure : figures) {
    parts.push_back(fmt::format("{} {:.4g} {}", figure.work, figure.value, figure.unit));
    findings_->figures.push_back({{"work", fmt::format("{}: {}", work, figure.work)},
                                  {"unit", figure.unit},
                                  {"contender", contender},
                                  {"ours", figure.value}});
  }
  print_now(fmt::format("  {}, {}: {}", work, contender, fmt::join(parts, ", ")));
}

void Report::print_targets() const {
  fmt::print("\n{:<8}{:>8}{:>9}  {:<15}{:<28}{:<21}work\n", "", "ours", "peer's", "unit", "ratio",
             "target");
  std::ranges::for_each(findings_->table, print_now);
}

std::string Report::json() const {
  return Json{{"processors", JobPool::available_threads()},
              {"vector_code", instruction_set(Simd::best)},
              {"quick", quick_},
              {"targets", findings_->targets},
              {"figures", findings_->figures},
              {"comparisons", findings_->comparisons},
              {"series", findings_->series}}
      .dump(1);
}

}  // namespace orrery::bench
