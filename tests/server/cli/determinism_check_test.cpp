#include "cli/determinism_check.hpp"

#include <orrery/ecs/module.hpp>

#include "application.hpp"
#include "support/components.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

std::atomic<int> forbidden_state{0};

void drift(Count& count, With<Marked>, const Time& time) {
  count.value += time.tick >= 3 ? ++forbidden_state : 1;
}

void spawn_carelessly(const Time& time, Commands commands) {
  commands.create(Velocity{{time.tick == 2 ? static_cast<float>(++forbidden_state) : 0, 0, 0}});
}

void spawn_in_one_run_only(const Time& time, Commands commands) {
  if (time.tick == 4 && ++forbidden_state % 2 == 0) {
    commands.create();
  }
}

template <auto Culprit>
std::string check_with() {
  const auto install = [](Module& module) {
    module.components<Marked, Velocity>();
    module.system<[](Count& count, Without<Marked>) { ++count.value; }>("innocent");
    module.system<Culprit>("culprit");
    module.system<[](Position& place, const Count& count) {
      place.x = static_cast<float>(count.value);
    }>("victim");
  };
  const std::array modules{NamedModule{"m", install}};
  const std::string scene = R"(modules = ["m"]
entities.a = { Count = {}, Position = {} }
entities.b = { Count = {}, Position = {}, Marked = {} })";
  return server::check_determinism({"s", "s.toml", scene}, modules, {}, 10, std::atomic{false});
}

TEST(DeterminismCheck, ItNamesTheFirstTickSystemAndComponentThatDiffer) {
  EXPECT_THROWS(check_with<drift>(), "at tick 3, after system 'culprit', in Count");
  EXPECT_THROWS(check_with<spawn_carelessly>(),
                "at tick 2, after the commands of system 'culprit', in Velocity");
  EXPECT_THROWS(check_with<spawn_in_one_run_only>(),
                "at tick 4, after the commands of system 'culprit', in the number of commands");
}

TEST(DeterminismCheck, AShippedScenePasses) {
  const Application application = simulations::application();
  EXPECT_THAT(server::check_determinism(server::find_scene("heroes", application.scenes),
                                        application.modules, {.threads = 3}, 5, std::atomic{false}),
              testing::AllOf(testing::HasSubstr("\"tick\": 5"), testing::HasSubstr("[1, 3]")));
}

}  // namespace
}  // namespace orrery::test
