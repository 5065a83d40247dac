#include <orrery/ecs/logger.hpp>

#include "ecs/schedule_fixture.hpp"
#include "support/components.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;

class Logging : public ScheduleFixture {
 protected:
  Logging() {
    set_log_sink(world, [this](const LogLine& line) { lines.push_back(line.text()); });
  }

  std::vector<std::string> lines;
};

TEST_F(Logging, ALineHasTheTickTheSystemAndTheEntityAndComesInTheEntitiesOrder) {
  module.system<[](const Count& count, Logger log) { log.info("{} of {}", count.value, count); }>(
      "counter");
  world.create(Count{1}, Marked{});
  world.create(Count{2});
  world.create(Count{3}, Marked{});
  schedule().tick();
  EXPECT_THAT(lines,
              ElementsAre("tick 1, system 'counter', entity 4294967296: 1 of Count{value: 1}",
                          EndsWith("4294967297: 2 of Count{value: 2}"),
                          EndsWith("4294967298: 3 of Count{value: 3}")));
}

TEST_F(Logging, NoValueIsLostAndNoneIsTakenForAFormat) {
  module.system<[](Logger log) {
    log.info("plain {}");
    log.info("more", 1, true);
    log.info("{} {}", std::string("{}"), "x");
  }>("s");
  schedule().tick();
  EXPECT_THAT(lines, ElementsAre("tick 1, system 's': plain {}", EndsWith(": more 1 true"),
                                 EndsWith(": {} x")));
}

TEST_F(Logging, AFloodIsCutEachSecondAndDrownsNoOtherSystem) {
  module.system<[](const Count& /*count*/, Logger log) { log.warn("flood"); }>("loud");
  module.system<[](Logger log) { log.info("hello"); }>("quiet").every(30);
  world.create_many(20'000, Count{});
  while (world.time().tick < 61) {
    schedule().tick();
  }
  const auto count = [&](std::string_view end) {
    return std::ranges::count_if(lines,
                                 [&](const std::string& line) { return line.ends_with(end); });
  };
  EXPECT_EQ(count("flood"), 20);
  EXPECT_EQ(count("are left out"), 2);
  EXPECT_EQ(count("hello"), 2);
  EXPECT_THAT(lines.back(), testing::StartsWith("tick 61, system 'loud': "));
}

TEST_F(Logging, ALongMessageIsCutBetweenLetters) {
  module.system<[](Logger log) {
    log.info("{}\u20ac", std::string(Logger::max_message_bytes - 1, 'a'));
  }>("s");
  schedule().tick();
  EXPECT_THAT(lines, ElementsAre(EndsWith("aaa...")));
}

TEST_F(Logging, JobsAndHooksMayLogAndWhatCameBeforeAThrowIsKept) {
  module
      .system<[](Jobs& jobs, Logger log) {
        jobs.complete(jobs.parallel_for("j", 3, [&](std::size_t) { log.error("job"); }));
        throw Error("no");
      }>("s")
      .on_create([](World& own) { Logger(own, "a hook").info("made"); });
  EXPECT_THROWS(schedule().tick(), "no");
  EXPECT_THAT(lines, ElementsAre("tick 1, a hook: made", EndsWith("job"), EndsWith("job"),
                                 EndsWith("job")));
}

TEST_F(Logging, WhatWasWrittenWithNoSinkNeverComesOut) {
  Logger(world, "early").info("kept");
  set_log_sink(world, nullptr);
  schedule().tick();
  Logger(world, "early").info("unheard");
  set_log_sink(world, [this](const LogLine& line) { lines.push_back(line.text()); });
  schedule().tick();
  EXPECT_THAT(lines, ElementsAre());
}

}  // namespace
}  // namespace orrery::test
