// What a system throws comes out with the tick and the entity.
#include "ecs/schedule_fixture.hpp"
#include "support/components.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

void refuse_seven(const Count& count) {
  if (count.value == 7) {
    throw Error("seven");
  }
}

class Failure : public ScheduleFixture {
 protected:
  /// The third tick meets a seven, among thousands.
  template <auto System>
  std::string message() {
    module.system<System>("s");
    const Entity culprit = world.create_many(20'000, Count{})[12'345];
    schedule().tick();
    schedule().tick();
    world.set(culprit, Count{7});
    on_it = "on entity " + std::to_string(culprit.id()) + ")";
    return message_of([&] { schedule().tick(); });
  }

  std::string on_it;
};

TEST_F(Failure, OfASystemNamesItsEntity) {
  const std::string said = message<refuse_seven>();
  EXPECT_EQ(said, "system 's' failed: seven (at tick 3, " + on_it);
}

TEST_F(Failure, InAQueryNamesTheEntityThatItWasAt) {
  const std::string said =
      message<[](const Query<const Count>& counts) { counts.each(refuse_seven); }>();
  EXPECT_EQ(said, "system 's' failed: seven (at tick 3, " + on_it);
}

TEST_F(Failure, InAJobNamesTheEntityThatItWasAt) {
  const std::string said = message<[](Jobs& jobs, const Query<const Count>& counts) {
    jobs.complete(jobs.each("j", counts, refuse_seven));
  }>();
  EXPECT_EQ(said, "system 's' failed: job 'j' failed: seven (" + on_it + " (at tick 3)");
}

TEST_F(Failure, OverSpansNamesNoEntity) {
  EXPECT_EQ(
      message<[](std::span<const Count> counts) { std::ranges::for_each(counts, refuse_seven); }>(),
      "system 's' failed: seven (at tick 3)");
}

TEST_F(Failure, IsNotBlamedOnTheEntityOfOneThatWasCaught) {
  constexpr auto system = [](const Query<const Count>& counts) {
    if (message_of([&] { counts.each(refuse_seven); }) == "seven") {
      throw Error("another");
    }
  };
  EXPECT_EQ(message<system>(), "system 's' failed: another (at tick 3)");
}

}  // namespace
}  // namespace orrery::test
