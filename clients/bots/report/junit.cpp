// The report for a CI system: each check is a test case.
#include <algorithm>

#include <fmt/format.h>

#include "report/formats.hpp"
#include "report/text.hpp"

namespace orrery::bots {
namespace {

std::string test_case(const Check& check) {
  const std::string opening =
      fmt::format(R"(    <testcase classname="orrery-bots" name="{}")", escaped(check.name));
  if (check.passed()) {
    return opening + "/>\n";
  }
  std::string details;
  for (const std::string& line : check.details) {
    details += escaped(line) + "\n";
  }
  return fmt::format("{}>\n      <failure message=\"observed: {}\">{}</failure>\n    </testcase>\n",
                     opening, escaped(check.observed), details);
}

}  // namespace

std::string to_junit(const Report& report, const Verdict& verdict) {
  std::string cases;
  for (const Check& check : verdict.checks) {
    cases += test_case(check);
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{0}" failures="{1}" time="{2:.3f}">
  <testsuite name="orrery-bots" tests="{0}" failures="{1}" errors="0" time="{2:.3f}">
{3}  </testsuite>
</testsuites>
)",
                     verdict.checks.size(),
                     std::ranges::count(verdict.checks, false, &Check::passed), report.seconds,
                     cases);
}

}  // namespace orrery::bots
