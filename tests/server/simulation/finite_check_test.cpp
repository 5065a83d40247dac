#include <limits>

#include <orrery/protocol/play.hpp>
#include <orrery/server.hpp>

#include "simulation/entry_applier.hpp"
#include "simulation/simulation.hpp"
#include "support/components.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

struct Record {
  double best = infinity;
};
ORRERY_COMPONENT(Record, buffer, field(best));

struct Spoil {};
ORRERY_STRUCT(Spoil);

/// The culprit acts in tick 3, beside a system that writes the same component.
template <auto Culprit>
std::string finding_with() {
  const auto install = [](Module& module) {
    module.components<Record>();
    module.system<[](Position& place, Without<Marked>) { ++place.x; }>("innocent");
    module.system<Culprit>("culprit").every(3);
    module.system<[](const Position& place, Velocity& copy) { copy = {place}; }>("victim");
    accept_service_command<[](const Spoil&, World& world) { world.create(Scale{nan}); }>(module);
  };
  const std::string scene = R"(modules = ["m"]
entities.a = { Position = {}, Velocity = {} }
entities.b = { Position = {}, Velocity = {}, Marked = {}, Record = [{}, {}] })";
  server::Simulation simulation({"s", "s.toml", scene}, std::array{NamedModule{"m", install}},
                                {.check_finite = true});
  return message_of([&] {
    while (simulation.world().time().tick < 5) {
      simulation.tick();
    }
    const auto feed = simulation.apply({.kind = server::Entry::Kind::enlist, .name = "feed"});
    simulation.apply({.who = std::bit_cast<Entity>(feed.entity), .sequence = 1, .values = {{}}});
  });
}

TEST(FiniteCheck, ItNamesTheFirstWriterTheFieldTheTickAndTheEntity) {
  EXPECT_EQ(finding_with<[](Position& place, With<Marked>) { place.y = nan; }>(),
            "system 'culprit' wrote a NaN to Position.y (at tick 3, on entity 4294967297)");
  EXPECT_EQ(
      finding_with<[](Buffer<Record> records) { records[1].best = -infinity; }>(),
      "system 'culprit' wrote an infinity to Record[1].best (at tick 3, on entity 4294967297)");
}

TEST(FiniteCheck, ItSeesWritesByCommandsAndThroughTheWorld) {
  using testing::StartsWith;
  EXPECT_THAT(finding_with<[](Commands commands) { commands.create(Scale{nan}); }>(),
              StartsWith("system 'culprit' wrote a NaN to Scale.x with a command (at tick 3"));
  EXPECT_THAT(finding_with<[](Commands commands) { commands.after(0.01F).create(Scale{nan}); }>(),
              StartsWith("the delayed commands wrote a NaN to Scale.x (at tick 4"));
  EXPECT_THAT(finding_with<[](World& world) { world.set(Entity(0, 1), Position{{nan}}); }>(),
              StartsWith("system 'culprit' wrote a NaN to Position.x (at tick 3"));
}

TEST(FiniteCheck, AnInfinityThatIsTheDefaultPassesAndAHandlerIsNamed) {
  EXPECT_THAT(finding_with<[](Buffer<Record> records) { records.push_back({}); }>(),
              testing::StartsWith("the handler of Spoil wrote a NaN to Scale.x"));
}

}  // namespace
}  // namespace orrery::test
