// The report for programs, and for merging: it has every histogram whole.
#include <bit>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "report/formats.hpp"
#include "report/threshold.hpp"

namespace orrery::bots {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

Json json_of(double value) {
  if (value == std::round(value) && value < 0x1p63) {
    return static_cast<std::uint64_t>(value);
  }
  return std::round(value * 1e6) / 1e6;
}

Json json_of(const Histogram& values) {
  return {{"count", values.count},
          {"sum", json_of(values.sum)},
          {"min", json_of(values.min)},
          {"max", json_of(values.max)},
          {"buckets", values.buckets}};
}

Json summary_of(const Histogram& values) {
  Json json{{"avg", json_of(values.mean())}};
  for (const int percent : {50, 90, 95, 99}) {
    json[fmt::format("p{}", percent)] = json_of(values.percentile(percent));
  }
  json.update(json_of(values));
  return json;
}

void write_totals(const Metrics& totals, Json& json) {
  for (const Metric& count : metric::counts) {
    json[std::string(count.name)] = json_of(totals.count(count.name));
  }
  for (const Metric& time : metric::times) {
    json[std::string(time.name)] = summary_of(totals.histogram(time.name));
  }
  for (const Metric& count : metric::optional_counts) {
    json[std::string(count.name)] = json_of(totals.count(count.name));
  }
  json["counts"] = Json::object();
  json["values"] = Json::object();
  for (const auto& [name, count] : totals.counts) {
    if (!metric::is_built_in(name)) {
      json["counts"][metric::script_name(name)] = json_of(count);
    }
  }
  for (const auto& [name, values] : totals.histograms) {
    if (!metric::is_built_in(name)) {
      json["values"][metric::script_name(name)] = summary_of(values);
    }
  }
}

Json json_of(const Timeline& timeline) {
  Json steps = Json::array();
  for (const auto& [second, metrics] : timeline.steps) {
    Json& step = steps.emplace_back(Json{{"second", second}});
    for (const auto& [name, count] : metrics.counts) {
      step[name] = json_of(count);
    }
    for (const auto& [name, values] : metrics.histograms) {
      step[name] = json_of(values);
    }
  }
  return {{"step_seconds", timeline.step_seconds}, {"steps", steps}};
}

void expect(bool condition, const std::string& otherwise) {
  if (!condition) {
    throw std::invalid_argument(otherwise);
  }
}

template <class Number = double>
Number number_at(const Json& json, const std::string& key, double most = 1e30) {
  const Json& value = json.at(key);
  expect(value.is_number() && value >= 0 && value <= most, key + " is not a number in its range");
  return value.get<Number>();
}

Histogram read_histogram(const Json& json) {
  Histogram values{json.at("buckets").get<std::map<int, std::uint64_t>>(),
                   number_at<std::uint64_t>(json, "count", 1e15), number_at(json, "sum"),
                   number_at(json, "min"), number_at(json, "max", Histogram::largest_value)};
  std::uint64_t count = 0;
  for (const auto& [bucket, samples] : values.buckets) {
    expect(bucket >= Histogram::lowest_bucket && bucket <= Histogram::highest_bucket &&
               samples != 0 && samples <= values.count,
           "a bucket is out of range");
    count += samples;
  }
  expect(count == values.count && values.min <= values.max, "a histogram does not add up");
  return values;
}

Metrics read_built_in(const Json& json) {
  Metrics metrics;
  for (const auto& [name, value] : json.items()) {
    if (metric::is_count(name) || name == Timeline::bot_seconds) {
      metrics.add(name, number_at(json, name));
    } else if (metric::is_time(name) && value.at("count") != 0) {
      metrics.histograms[name] = read_histogram(value);
    }
  }
  return metrics;
}

Metrics read_totals(const Json& json) {
  Metrics totals = read_built_in(json);
  for (const Metric& count : metric::counts) {
    expect(totals.counts.contains(count.name), "it has no " + std::string(count.name));
  }
  // A threshold on something that no bot used must fail here too, as one on no record does.
  if (totals.count(metric::checked.name) == 0) {
    totals.counts.erase(std::string(metric::checked.name));
    totals.counts.erase(std::string(metric::corrected.name));
  }
  if (totals.count(metric::datagrams.name) == 0) {
    totals.counts.erase(std::string(metric::datagrams.name));
  }
  const auto own = [](const std::string& name) {
    std::string key = metric::script_key(name);
    expect(metric::is_valid_name(name) && !metric::is_built_in(key), "a metric has a bad name");
    return key;
  };
  for (const auto& item : json.at("counts").items()) {
    totals.add(own(item.key()), number_at(json.at("counts"), item.key()));
  }
  for (const auto& [name, values] : json.at("values").items()) {
    totals.histograms[own(name)] = read_histogram(values);
  }
  return totals;
}

Timeline read_timeline(const Json& json) {
  Timeline timeline{number_at<std::int64_t>(json, "step_seconds", 1e10), {}};
  expect(std::has_single_bit(static_cast<std::uint64_t>(timeline.step_seconds)),
         "step_seconds is not a power of two");
  const auto end = static_cast<double>(Timeline::max_steps * timeline.step_seconds);
  for (const Json& step : json.at("steps")) {
    timeline.steps[number_at<std::int64_t>(step, "second", end)] = read_built_in(step);
  }
  return timeline;
}

Report read_report(const Json& json) {
  expect(json.at("format") == format_version, "it is from another version of orrery-bots");
  Report report{.server = json.at("server"),
                .scene = json.at("scene"),
                .started = number_at(json, "started", 1e11),
                .seconds = number_at(json, "seconds", 1e11),
                .processes = number_at<std::uint64_t>(json, "processes", 1e9),
                .scripts = json.at("scripts"),
                .bottleneck = json.at("bottleneck"),
                .totals = read_totals(json),
                .timeline = read_timeline(json.at("timeline"))};
  for (const Json& problem : json.at("problems")) {
    add_problem(report.problems, {problem.at("metric"), problem.at("place"), problem.at("message"),
                                  problem.at("bot"), problem.at("count")});
  }
  for (const std::string text : json.at("thresholds")) {
    const Threshold valid(text);
    report.thresholds.push_back(text);
  }
  return report;
}

}  // namespace

std::string to_json(const Report& report, const Verdict& verdict) {
  Json json{{"format", format_version},
            {"exit_code", static_cast<int>(verdict.result)},
            {"server", report.server},
            {"scene", report.scene},
            {"started", json_of(report.started)},
            {"seconds", json_of(report.seconds)},
            {"processes", report.processes},
            {"scripts", report.scripts},
            {"bottleneck", report.bottleneck},
            {"thresholds", report.thresholds},
            {"checks", Json::array()},
            {"problems", Json::array()}};
  for (const Check& check : verdict.checks) {
    json["checks"].push_back(
        {{"name", check.name}, {"passed", check.passed()}, {"observed", check.observed}});
  }
  for (const Problem& problem : report.problems) {
    json["problems"].push_back({{"metric", problem.metric},
                                {"place", problem.place},
                                {"message", problem.message},
                                {"bot", problem.bot},
                                {"count", problem.count}});
  }
  write_totals(report.totals, json);
  json["timeline"] = json_of(report.timeline);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Report from_json(std::string_view text) {
  if (const std::size_t line = text.rfind("{\"format\":"); line != std::string_view::npos) {
    text.remove_prefix(line);
    text = text.substr(0, text.find('\n'));
  }
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    expect(depth < 16, "it is nested too deeply");
    return true;
  };
  try {
    return read_report(Json::parse(text, shallow));
  } catch (const Json::exception& error) {
    // What comes first is the library's number for the error.
    const std::string message = error.what();
    throw std::invalid_argument(message.substr(message.find(' ') + 1, 200));
  }
}

}  // namespace orrery::bots
