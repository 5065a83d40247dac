#include <nlohmann/json.hpp>

#include "report/formats.hpp"
#include "report/threshold.hpp"
#include "support/throws.hpp"

namespace orrery::bots {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Ten seconds, with one round trip of each whole number of milliseconds in the range.
Report report_of(int shortest, int longest, double started = 1e9) {
  Report report;
  report.started = started;
  report.seconds = 10;
  for (int time = shortest; time <= longest; ++time) {
    report.totals.record("rtt_ms", time);
    report.totals.record("own_value", time);
  }
  report.totals.add("connected", 20);
  report.totals.add("dropped_ticks", shortest);
  report.totals.add("own_count", 3);
  report.timeline.add(4.5, report.totals, 20);
  return report;
}

std::string json_text(const Report& report) { return to_json(report, Verdict(report)); }

Result result_with(Report report, const std::string& threshold) {
  report.thresholds = {threshold};
  return Verdict(report).result;
}

TEST(Histogram, PercentilesAreWithinOnePercentAndExtremesFit) {
  const Histogram times = report_of(1, 1000).totals.histogram("rtt_ms");
  for (const double percent : {1.0, 50.0, 99.0, 99.9}) {
    EXPECT_NEAR(times.percentile(percent), 10 * percent, percent / 10);
  }
  Histogram extremes;
  EXPECT_EQ(extremes.percentile(50), 0);
  extremes.add(0);
  extremes.add(1e300);
  EXPECT_EQ(extremes.percentile(50), 0);
  EXPECT_NEAR(extremes.percentile(99), 1e15, 1e13);
}

TEST(Timeline, ALongRunHasLongerStepsAndLosesNothing) {
  Timeline timeline;
  for (int second = 0; second < 1000; ++second) {
    timeline.add(second, report_of(1, 1).totals, 1);
  }
  EXPECT_EQ(timeline.step_seconds, 8);
  ASSERT_EQ(timeline.steps.size(), 125U);
  for (const auto& [second, step] : timeline.steps) {
    EXPECT_EQ(step.histogram("rtt_ms").count, 8U);
    EXPECT_EQ(step.count("dropped_ticks"), 8);
  }
}

TEST(Merge, ReportsReadFromJsonGiveWhatOneRunWouldHave) {
  Report total = from_json(json_text(report_of(301, 1000, 1e9 + 3)));
  total.merge(from_json("a log\n" + json_text(report_of(1, 300)) + "with more after it\n"));
  for (const char* name : {"rtt_ms", "own_value"}) {
    EXPECT_EQ(total.totals.histogram(name).buckets,
              report_of(1, 1000).totals.histogram(name).buckets);
    EXPECT_EQ(total.totals.histogram(name).mean(), 500.5);
  }
  EXPECT_EQ(total.totals.count("connected"), 40);
  EXPECT_EQ(total.totals.count("own_count"), 6);
  EXPECT_EQ(total.seconds, 13);
  EXPECT_EQ(total.timeline.steps.at(4).histogram("rtt_ms").count, 300U);
  EXPECT_EQ(total.timeline.steps.at(7).histogram("rtt_ms").count, 700U);
  EXPECT_EQ(json_text(from_json(json_text(total))), json_text(total));
}

TEST(Merge, TicksThatTwoProcessesSawDroppedCountOnce) {
  Report total = report_of(5, 9);
  total.merge(report_of(7, 9));
  EXPECT_EQ(total.totals.count("dropped_ticks"), 7);
  total.merge(report_of(2, 9, 1e9 + 60));
  EXPECT_EQ(total.totals.count("dropped_ticks"), 9);
}

TEST(Merge, ADamagedReportIsRefused) {
  const std::string good = json_text(report_of(1, 9));
  const auto read_with = [&](const char* pointer, const nlohmann::json& value) {
    nlohmann::json json = nlohmann::json::parse(good);
    json[nlohmann::json::json_pointer(pointer)] = value;
    from_json(json.dump(1));
  };
  EXPECT_NO_THROW(read_with("/connected", 1));
  EXPECT_THROWS(read_with("/connected", -1), "connected is not a number");
  EXPECT_THROWS(read_with("/format", 2), "another version");
  EXPECT_THROWS(read_with("/rtt_ms/count", 99), "does not add up");
  EXPECT_THROWS(read_with("/timeline/step_seconds", 0), "power of two");
  EXPECT_THROWS(from_json(good.substr(0, 200)), "parse error");
  EXPECT_THROWS(from_json(std::string(100'000, '[')), "nested too deeply");
}

TEST(Threshold, ItComparesAStatisticWithANumber) {
  const Report report = report_of(1, 100);
  for (const char* holds :
       {"rtt_ms.p99<101", "rtt_ms: p(90) > 89", "rtt_ms.med<=51", "rtt_ms.avg==50.5",
        "rtt_ms.min>=1", "own_value.max!=99", "rtt_ms.count==100", "connected.rate==2",
        "own_count==3", "rejected==0"}) {
    EXPECT_EQ(result_with(report, holds), Result::passed) << holds;
  }
  for (const char* fails : {"rtt_ms.p99<98", "rtt_ms.max<100", "own_count>3", "own_count!=3",
                            "dropped_ticks==0", "command_ms.p99<1e9", "unknown<1"}) {
    EXPECT_EQ(result_with(report, fails), Result::threshold_failed) << fails;
  }
  for (const char* bad : {"", "rtt_ms<5", "rtt_ms.p101<5", "rtt_ms.p99=5", "rtt_ms.p99<5ms",
                          "rtt_ms.p99<nan", "failed.p99<1", "<1", "rtt_ms.mode<1"}) {
    EXPECT_THROWS(Threshold{bad}, "the threshold") << bad;
  }
}

TEST(Verdict, AThresholdMayAllowFailuresButNotDesyncsAndOverloadedBotsVoidIt) {
  Report report = report_of(1, 100);
  report.totals.add("failed", 2);
  EXPECT_EQ(Verdict(report).result, Result::failed);
  EXPECT_EQ(result_with(report, "failed<3"), Result::passed);
  EXPECT_EQ(result_with(report, "failed<2"), Result::threshold_failed);
  report.bottleneck = true;
  EXPECT_EQ(result_with(report, "failed<2"), Result::bottleneck);
  report.totals.add("desyncs");
  EXPECT_EQ(result_with(report, "desyncs<9"), Result::failed);
}

TEST(Formats, TextFromServersAndScriptsStaysText) {
  const std::string markup = "<b x=\"&\">\x1b\xff";
  Report report = report_of(1, 100);
  report.scene = report.server = markup;
  report.scripts[markup] = 1;
  report.totals.add("script_errors");
  report.problems = {{"script_errors", markup, markup, 7}};
  const Verdict verdict(report);
  for (const std::string& text : {to_html(report, verdict), to_junit(report, verdict)}) {
    EXPECT_THAT(text, HasSubstr(R"(bot 7: &#60;b x=&#34;&#38;&#34;&#62;\x1b\xff)"));
    EXPECT_THAT(text, Not(HasSubstr("<b ")));
  }
  EXPECT_THAT(to_junit(report, verdict), HasSubstr(R"(tests="7" failures="1")"));
  EXPECT_THAT(to_table(report, verdict), Not(HasSubstr("\x1b")));
  EXPECT_EQ(from_json(to_json(report, verdict)).problems.at(0).bot, 7U);
}

TEST(Formats, AnEmptyReportStillPlots) {
  EXPECT_THAT(to_html({}, Verdict(Report{})),
              testing::AllOf(HasSubstr("<svg"), Not(HasSubstr("nan"))));
}

}  // namespace
}  // namespace orrery::bots
