#include "report/verdict.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "report/text.hpp"
#include "report/threshold.hpp"

namespace orrery::bots {
namespace {

Check check_threshold(const Report& report, const std::string& text, Result failure) {
  const Threshold threshold(text);
  const std::optional<double> value = threshold.observe(report);
  Check check{text, value ? figure(*value) : "never recorded",
              value && threshold.allows(*value) ? Result::passed : failure};
  for (const Problem& problem : report.problems) {
    if (problem.metric == threshold.metric()) {
      check.details.push_back(problem.to_string());
    }
  }
  return check;
}

Check check_none(const Report& report, const Metric& count) {
  return check_threshold(report, fmt::format("{}==0", count.name), Result::failed);
}

Check check_bots(const Report& report) {
  Check check{"the bots kept up", report.bottleneck ? "no" : "yes"};
  if (report.bottleneck) {
    check.result = Result::bottleneck;
    check.details = {
        "the bots themselves were the bottleneck, so the times are not the server's: give them "
        "more --threads, a smaller --view, or more machines"};
  }
  return check;
}

}  // namespace

Verdict::Verdict(const Report& report)
    : checks{check_none(report, metric::script_errors), check_none(report, metric::desyncs),
             check_bots(report)} {
  for (const Metric& count : {metric::failed, metric::disconnects, metric::starved}) {
    const auto replaces = [&](const std::string& text) {
      return Threshold(text).metric() == count.name;
    };
    if (std::ranges::none_of(report.thresholds, replaces)) {
      checks.push_back(check_none(report, count));
    }
  }
  checks.push_back(check_threshold(report, "connected>0", Result::failed));
  for (const std::string& text : report.thresholds) {
    checks.push_back(check_threshold(report, text, Result::threshold_failed));
  }
  if (const auto first = std::ranges::find(checks, false, &Check::passed); first != checks.end()) {
    result = first->result;
    reason = first->details.empty() || result == Result::threshold_failed
                 ? fmt::format("{} does not hold: it was {}", first->name, first->observed)
                 : first->details.front();
  }
}

}  // namespace orrery::bots
