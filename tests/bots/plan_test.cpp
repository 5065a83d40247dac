#include "plan.hpp"

#include <algorithm>

#include "support/throws.hpp"

namespace orrery::bots {
namespace {

std::ptrdiff_t running_at(const std::vector<Assignment>& plan, double second) {
  return std::ranges::count_if(
      plan, [&](const Assignment& bot) { return bot.start < second && second < bot.stop; });
}

TEST(Plan, TheNumberOfBotsMovesEvenlyFromStageToStage) {
  const std::vector<Stage> stages{{10, 100}, {5, 100}, {4, 20}, {0, 50}, {1, 50}};
  const std::vector<Assignment> plan = make_plan(stages, std::vector{1U});
  EXPECT_EQ(plan.size(), 130U);
  EXPECT_EQ(running_at(plan, 2.45), 25);
  EXPECT_EQ(running_at(plan, 12), 100);
  EXPECT_EQ(running_at(plan, 17.01), 60);
  EXPECT_EQ(running_at(plan, 19.5), 50);
  EXPECT_LT(plan[99].stop, plan[20].stop);
}

TEST(Plan, EachScriptHasItsShareAtEveryPointOfARamp) {
  const std::vector<Stage> stages{{10, 1000}};
  const std::vector<unsigned> weights{7, 2, 1};
  std::array<double, 3> started{};
  for (const Assignment& bot : make_plan(stages, weights)) {
    ++started.at(bot.script);
    for (std::size_t script = 0; script < weights.size(); ++script) {
      ASSERT_NEAR(started.at(script), static_cast<double>(bot.bot * weights[script]) / 10, 1);
    }
  }
}

TEST(Plan, EachScriptHasItsShareOfBotsThatDecode) {
  const auto decoders = [](double share) {
    std::array<int, 2> counts{};
    for (const Assignment& bot :
         make_plan(std::vector<Stage>{{1, 2000}}, std::vector{9U, 1U}, share)) {
      counts.at(bot.script) += bot.decodes ? 1 : 0;
    }
    return counts;
  };
  EXPECT_EQ(decoders(0.05), (std::array{90, 10}));
  EXPECT_EQ(decoders(1), (std::array{1800, 200}));
  EXPECT_EQ(decoders(0), (std::array{0, 0}));
}

TEST(Plan, StagesWithNoBotsOrTooManyAreRefused) {
  const auto plan = [](const std::vector<Stage>& stages) { make_plan(stages, std::vector{1U}); };
  EXPECT_THROWS(plan({{5, 0}}), "no bot");
  EXPECT_THROWS(plan({{0, 5}}), "no bot");
  EXPECT_THROWS(plan({{1, 60'000}, {1, 0}, {1, 60'000}}), "more than 100000");
}

}  // namespace
}  // namespace orrery::bots
