#include "cli/determinism_check.hpp"

#include <map>

#include <orrery/ecs/module.hpp>
#include <orrery/ecs/resource.hpp>

#include "application.hpp"
#include "server/persistence/kept_bank.hpp"
#include "support/components.hpp"
#include "support/scratch.hpp"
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
  const std::string scene = R"(modules = ["m"]
entities.a = { Count = {}, Position = {} }
entities.b = { Count = {}, Position = {}, Marked = {} })";
  const Application application{.modules = {{"m", install}}, .scenes = {{"s", scene}}};
  return server::check_determinism(application,
                                   {.simulation = {.built_in_scenes = application.scenes}},
                                   {.ticks = 10}, std::atomic{false});
}

TEST(DeterminismCheck, ItNamesTheFirstTickSystemAndComponentThatDiffer) {
  EXPECT_THROWS(check_with<drift>(), "at tick 3, after system 'culprit', in Count");
  EXPECT_THROWS(check_with<spawn_carelessly>(),
                "at tick 2, after the commands of system 'culprit', in Velocity");
  EXPECT_THROWS(check_with<spawn_in_one_run_only>(),
                "at tick 4, after the commands of system 'culprit', in the number of commands");
}

struct Engine {
  static constexpr std::string_view resource = "engine";
  static constexpr unsigned version = 1;
  void save(ByteWriter& out) const { out.write(saved); }
  void load(ByteReader& in, unsigned /*version*/) { in.read(saved); }

  int saved = 0;
  int forgotten = 0;
};

struct Lossy : Engine {
  void load(ByteReader& in, unsigned /*version*/) { in.read(forgotten); }
};

struct Uses {
  int count = 0;
};

void keep_beside_the_world(World& world) {
  static std::map<const World*, int> engines;
  world.set(Entity(0, 1),
            Count{engines[&world] = world.time().tick == 1 ? 1 : engines[&world] + 1});
}

TEST(DeterminismCheck, StateThatARestoreLosesIsNamedByWhereItFirstShows) {
  const std::string saved = "a world that was saved at tick 1 and restored first differs at tick ";
  EXPECT_THROWS(check_with<keep_beside_the_world>(), saved + "2, after system 'culprit', in Count");
  EXPECT_THROWS(check_with<[](Resource<Engine> own) { own->saved += ++own->forgotten; }>(),
                saved + "2, after system 'culprit', in resource 'engine'");
  EXPECT_THROWS(check_with<[](Resource<Lossy> own) { ++own->saved; }>(),
                saved + "1, as it is restored, in resource 'engine'");
  EXPECT_THROWS(check_with<[](Count& count, Cache<Uses> uses) { count.value = ++uses->count; }>(),
                saved + "2, after system 'culprit', in Count");
}

TEST(DeterminismCheck, AThrowThatOnlyARestoreCausesIsBlamedOnIt) {
  constexpr auto system = [](const Time& time, Cache<Uses> uses) {
    if (std::cmp_not_equal(++uses->count, time.tick)) {
      throw Error("lost count");
    }
  };
  EXPECT_THROWS(check_with<system>(), "and restored fails: system 'culprit' failed: lost count");
}

TEST(DeterminismCheck, AResourceThatIsSavedWholePasses) {
  EXPECT_THAT(check_with<[](Count& count, Resource<Engine> own) { count.value = ++own->saved; }>(),
              testing::HasSubstr("\"restores\": 3"));
}

template <auto Handler>
std::string check_recording_with(server::VerifyOptions options = {}) {
  const BankOptions bank{.application = bank::application("1", [](Module& module) {
                           module.use(sensitive::install);
                           module.components<bank::Receipt>();
                           accept_join<bank::Customer>(module);
                           accept_input<bank::Lean>(module);
                           accept_command<Handler>(module);
                         })};
  const Scratch folder;
  for (const auto& [name, bytes] : bank_killed_at(20, bank)) {
    std::ignore = folder.write(name, bytes);
  }
  options.recording = folder.path("");
  return server::check_determinism(bank.application, {}, options, std::atomic{false});
}

TEST(DeterminismCheck, ARecordingChecksTheHandlers) {
  using testing::AllOf;
  using testing::HasSubstr;
  EXPECT_THAT(check_recording_with<bank::pay>(),
              AllOf(HasSubstr("\"tick\": 20,"), HasSubstr("\"entries\": 39")));
  EXPECT_THAT(check_recording_with<bank::pay>({.from_tick = 13, .ticks = 3}),
              AllOf(HasSubstr("\"tick\": 15,"), HasSubstr("\"entries\": 6")));
  constexpr auto careless = [](const bank::Pay& order, Data, World& world) {
    world.create(bank::Receipt{order.amount == -5 ? ++forbidden_state : 0, ""});
  };
  EXPECT_THROWS(check_recording_with<careless>(),
                "the two runs first differ at tick 6, after the handler of Pay, in Receipt");
}

TEST(DeterminismCheck, AShippedScenePasses) {
  const Application application = simulations::application();
  const server::OpenOptions open{
      .simulation = {.threads = 3, .built_in_scenes = application.scenes}, .scene = "heroes"};
  EXPECT_THAT(server::check_determinism(application, open, {.ticks = 5}, std::atomic{false}),
              testing::AllOf(testing::HasSubstr("\"tick\": 5"), testing::HasSubstr("[1, 3]")));
}

}  // namespace
}  // namespace orrery::test
