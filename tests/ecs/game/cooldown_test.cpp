#include <limits>

#include <orrery/ecs/cooldown.hpp>

#include "ecs/schedule_fixture.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

struct Gun {
  Cooldown reload;
  int shots = 0;
};
ORRERY_COMPONENT(Gun, field(reload), field(shots));

using Cooldowns = ScheduleFixture;

TEST_F(Cooldowns, TheRateIsTheSameForASystemThatSkipsTicks) {
  module
      .system<[](Gun& gun, Now now) { gun.shots += gun.reload.try_start(now, 0.1F) ? 1 : 0; }>(
          "shoot")
      .every(3);
  const Entity gun = world.create(Gun{});
  while (world.time().tick < 120) {
    schedule().tick();
  }
  EXPECT_EQ(world.get<Gun>(gun).shots, 20);
}

TEST_F(Cooldowns, SecondsAreRoundedToTicksAndNonsenseIsRefused) {
  const Now now{100, 60};
  const auto ticks = [&](float seconds) {
    Cooldown cooldown;
    cooldown.start(now, seconds);
    return cooldown.ready_at - now.tick;
  };
  EXPECT_EQ(ticks(0.1F), 6U);
  EXPECT_EQ(ticks(0.7F), 42U);
  EXPECT_EQ(ticks(1e-9F), 1U);
  EXPECT_EQ(ticks(-std::numeric_limits<float>::infinity()), 0U);
  EXPECT_EQ(ticks(1e9F), 60'000'000'000U);
  EXPECT_THROWS(ticks(2e9F), "at most 1,000,000,000");
  EXPECT_THROWS(ticks(std::numeric_limits<float>::quiet_NaN()), "must be a number");
  EXPECT_EQ(Cooldown{130}.seconds_left(now), 0.5F);
  EXPECT_EQ(Cooldown{7}.seconds_left(now), 0);
}

}  // namespace
}  // namespace orrery::test
