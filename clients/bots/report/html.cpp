// The report for a browser.
#include <algorithm>
#include <ctime>
#include <optional>

#include <fmt/chrono.h>

#include "report/formats.hpp"
#include "report/plot.hpp"
#include "report/text.hpp"

namespace orrery::bots {
namespace {

constexpr std::string_view style =
#include "style.inc"
    ;

std::string_view headline(Result result) {
  switch (result) {
    case Result::passed:
      return "Passed";
    case Result::threshold_failed:
      return "A threshold failed";
    case Result::bottleneck:
      return "The bots were the bottleneck";
    default:
      return "Failed";
  }
}

std::string page_header(const Report& report, const Verdict& verdict) {
  std::string facts =
      fmt::format("<li>{}<li>{:%Y-%m-%d %H:%M} UTC<li>{} s", escaped(report.server),
                  fmt::gmtime(static_cast<std::time_t>(report.started)), figure(report.seconds));
  if (report.processes > 1) {
    facts += fmt::format("<li>{} processes", report.processes);
  }
  for (const auto& [script, bots] : report.scripts) {
    facts += fmt::format("<li>{} × {}", figure(static_cast<double>(bots)), escaped(script));
  }
  return fmt::format(
      R"(<header><div><p class="brand">Orrery load test</p><h1>{}</h1><ul>{}</ul></div>)"
      R"(<p class="verdict {}">{}</p></header>)",
      escaped(report.scene.empty() ? report.server : report.scene), facts,
      verdict.result == Result::passed ? "good" : "bad", headline(verdict.result));
}

std::string tile(std::string_view title, const std::string& value, std::string_view unit,
                 const std::string& note) {
  return fmt::format(
      R"(<div class="card"><h3>{}</h3><p class="big">{}<small>{}</small></p><p>{}</p></div>)",
      title, value, unit, note);
}

std::string time_tile(const Report& report, const Metric& time) {
  const Histogram& values = report.totals.histogram(time.name);
  return values.count == 0 ? ""
                           : tile(time.title, figure(values.percentile(99)), " ms p99",
                                  fmt::format("median {} ms", figure(values.percentile(50))));
}

std::string tiles(const Report& report) {
  const auto count = [&](const Metric& of) { return figure(report.totals.count(of.name)); };
  return fmt::format(
      R"(<section class="tiles">{}{}{}{}{}{}</section>)",
      tile("Bots", count(metric::connected), "",
           fmt::format("{} failed, {} disconnects", count(metric::failed),
                       count(metric::disconnects))),
      time_tile(report, metric::round_trip), time_tile(report, metric::snapshot_interval),
      time_tile(report, metric::command_to_effect),
      tile(metric::dropped_ticks.title, count(metric::dropped_ticks), "", "by the server"),
      tile(metric::desyncs.title, count(metric::desyncs), "",
           fmt::format("in {} snapshots", count(metric::snapshots))));
}

/// `value(metrics, seconds)` gives a step's point, or nothing.
template <class Value>
Series series_of(const Report& report, std::string_view label, Value value) {
  Series series{std::string(label)};
  const auto step = static_cast<double>(report.timeline.step_seconds);
  for (const auto& [second, metrics] : report.timeline.steps) {
    const auto start = static_cast<double>(second);
    const double length = std::min(step, report.seconds - start);
    // A sliver at the end would give a wild rate.
    const bool sliver = length <= 0 || (length < step / 2 && second != 0);
    if (const std::optional<double> point = sliver ? std::nullopt : value(metrics, length)) {
      series.points.push_back({start + (length / 2), *point});
    }
  }
  return series;
}

Series rate_series(const Report& report, std::string_view label, std::string_view name) {
  return series_of(report, label, [name](const Metrics& step, double seconds) {
    return std::optional(step.count(name) / seconds);
  });
}

std::string plot_card(const Report& report, std::string_view title, std::string_view unit,
                      const std::vector<Series>& series) {
  std::string legend;
  for (std::size_t index = 0; series.size() > 1 && index < series.size(); ++index) {
    legend += fmt::format(R"(<span class="series{}">{}</span>)", index, series[index].label);
  }
  return fmt::format(
      R"(<figure class="card"><figcaption><h3>{} <small>{}</small></h3>{}</figcaption>{}</figure>)",
      title, unit, legend, plot_over_time(series, report.seconds));
}

std::string time_card(const Report& report, const Metric& time) {
  const auto percentile = [&](int percent) {
    return series_of(report, fmt::format("p{}", percent), [&](const Metrics& step, double) {
      const Histogram& values = step.histogram(time.name);
      return values.count != 0 ? std::optional(values.percentile(percent)) : std::nullopt;
    });
  };
  const std::vector series{percentile(50), percentile(99)};
  return series.front().points.size() < 3 ? "" : plot_card(report, time.title, "ms", series);
}

std::string plots(const Report& report) {
  const auto rate = [&](const Metric& of) { return rate_series(report, of.name, of.name); };
  std::string cards =
      plot_card(report, "Bots connected", "", {rate_series(report, "bots", Timeline::bot_seconds)});
  cards += plot_card(report, "Received", "bytes/s", {rate(metric::bytes)});
  cards += plot_card(report, "Messages", "/s",
                     {rate(metric::snapshots), rate(metric::inputs), rate(metric::commands)});
  for (const Metric& time : metric::times) {
    cards += time_card(report, time);
  }
  cards +=
      plot_card(report, "Trouble", "/s", {rate(metric::dropped_ticks), rate(metric::disconnects)});
  return R"(<h2>Over time</h2><section class="plots">)" + cards + "</section>";
}

std::string row_heading(std::string_view title, std::string_view name) {
  return fmt::format("<tr><th>{} <code>{}</code>", title, escaped(name));
}

std::string distribution_row(std::string_view title, std::string_view name,
                             const Histogram& values) {
  if (values.count == 0) {
    return "";
  }
  std::string row = row_heading(title, name);
  for (const double value : {static_cast<double>(values.count), values.min, values.percentile(50),
                             values.percentile(90), values.percentile(99), values.max}) {
    row += fmt::format("<td>{}", figure(value));
  }
  return row + "<td>" + plot_distribution(values);
}

std::string distributions(const Metrics& totals) {
  std::string rows;
  for (const Metric& time : metric::times) {
    rows += distribution_row(time.title, time.name, totals.histogram(time.name));
  }
  for (const auto& [name, values] : totals.histograms) {
    rows += metric::is_built_in(name) ? "" : distribution_row("", name, values);
  }
  return R"(<h2>Percentiles</h2><section class="card"><table><thead><tr><th>Metric<td>Samples)"
         "<td>Min<td>p50<td>p90<td>p99<td>Max<td>Min to max, on a log scale<tbody>" +
         rows + "</table></section>";
}

std::string count_table(const Report& report) {
  std::string rows;
  const auto add = [&](std::string_view title, std::string_view name) {
    if (const double count = report.totals.count(name); count != 0 || title.empty()) {
      rows += fmt::format("{}<td>{}<td>{}", row_heading(title, name), figure(count),
                          short_figure(count / std::max(report.seconds, 1e-3)));
    }
  };
  for (const Metric& count : metric::counts) {
    add(count.title, count.name);
  }
  for (const Metric& count : metric::optional_counts) {
    add(count.title, count.name);
  }
  for (const auto& [name, count] : report.totals.counts) {
    if (!metric::is_built_in(name)) {
      add("", name);
    }
  }
  return R"(<div><h2>Counts</h2><div class="card"><table><thead><tr><th>Metric<td>Total)"
         "<td>Per second<tbody>" +
         rows + "</table></div></div>";
}

std::string check_table(const Verdict& verdict) {
  std::string rows;
  for (const Check& check : verdict.checks) {
    rows +=
        fmt::format(R"(<tr><th><span class="mark {}">{}</span>{})", check.passed() ? "good" : "bad",
                    check.passed() ? "ok" : "fail", escaped(check.name));
    for (const std::string& line : check.details) {
      rows += fmt::format("<p>{}</p>", escaped(line));
    }
    rows += fmt::format("<td>{}", escaped(check.observed));
  }
  return R"(<div><h2>Checks</h2><div class="card"><table class="checks"><thead><tr><th>Check)"
         "<td>Observed<tbody>" +
         rows + "</table></div></div>";
}

}  // namespace

std::string to_html(const Report& report, const Verdict& verdict) {
  const std::string reason =
      verdict.reason.empty() ? "" : R"(<p class="reason bad">)" + escaped(verdict.reason) + "</p>";
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}: Orrery load test</title>
<style>{}</style>
<main>
{}{}
{}
{}
{}
<section class="pair">{}{}</section>
</main>
</html>
)",
                     headline(verdict.result), style, page_header(report, verdict), reason,
                     tiles(report), plots(report), distributions(report.totals),
                     check_table(verdict), count_table(report));
}

}  // namespace orrery::bots
