// The report for a terminal.
#include <fmt/format.h>

#include <orrery/protocol/printable.hpp>

#include "report/formats.hpp"
#include "report/text.hpp"

namespace orrery::bots {
namespace {

std::string percentile_lines(const Metrics& totals) {
  constexpr std::string_view columns = "  {:<22}{:>12}{:>9}{:>9}{:>9}{:>9}{:>9}\n";
  std::string text = fmt::format(columns, "", "count", "avg", "p50", "p90", "p99", "max");
  for (const auto& [name, values] : totals.histograms) {
    text +=
        fmt::format(columns, name, figure(static_cast<double>(values.count)), figure(values.mean()),
                    figure(values.percentile(50)), figure(values.percentile(90)),
                    figure(values.percentile(99)), figure(values.max));
  }
  return text;
}

std::string count_lines(const Report& report) {
  std::string text;
  for (const auto& [name, count] : report.totals.counts) {
    if (count != 0 || name == metric::dropped_ticks.name) {
      text += fmt::format("  {:<20}{:>14}{:>9}/s\n", name, figure(count),
                          short_figure(count / std::max(report.seconds, 1e-3)));
    }
  }
  return text;
}

std::string check_lines(const Verdict& verdict) {
  std::string text;
  for (const Check& check : verdict.checks) {
    text += fmt::format("  {:<6}{:<32} {}\n", check.passed() ? "ok" : "FAIL",
                        protocol::printable(check.name), check.observed);
    for (const std::string& line : check.details) {
      text += fmt::format("        {}\n", line);
    }
  }
  return text;
}

}  // namespace

std::string to_table(const Report& report, const Verdict& verdict) {
  return fmt::format("\n{}\n{}\n{}\n", percentile_lines(report.totals), count_lines(report),
                     check_lines(verdict));
}

}  // namespace orrery::bots
