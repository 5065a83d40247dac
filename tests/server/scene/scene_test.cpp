#include <gtest/gtest.h>

#include <orrery/ecs/appearance.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/query.hpp>
#include <orrery/ecs/ray.hpp>
#include <orrery/ecs/vec2.hpp>

#include "base/input_error.hpp"
#include "simulation/simulation.hpp"
#include "support/scratch.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using namespace server;

struct Mixed {
  bool flag = false;
  std::int8_t tiny = 5;
  std::uint64_t huge = 0;
  double real = 0;
  Vec3 nested;
  Entity other;
};
ORRERY_COMPONENT(Mixed, field(flag), field(tiny), field(huge), field(real, minimum(-1)),
                 field(nested), field(other));

struct Zone {
  Vec2 wind;
  Aabb box;
  Sphere ball;
  Plane floor;
  Ray beam;
};
ORRERY_COMPONENT(Zone, replicated, field(wind, step(0.01)), field(box), field(ball), field(floor),
                 field(beam));

std::unique_ptr<Simulation> load(const std::string& text, std::vector<std::string> overrides = {}) {
  const std::array modules{
      NamedModule{"mixed", [](Module& module) { module.components<Mixed>(); }}};
  return std::make_unique<Simulation>(SceneSource{"test", "test.toml", text}, modules,
                                      SimulationOptions{.overrides = std::move(overrides)});
}

std::string mistake_in(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return message_of<InputError>([&] { load(text, overrides); });
}

std::string with_prefab(const std::string& line) {
  return "modules = ['mixed']\n[prefabs.p]\n" + line + "\n";
}

std::string repeated(const std::string& text, int times) {
  return times == 0 ? "" : text + repeated(text, times - 1);
}

std::string sample() {
  return R"(modules = ["mixed"]
[parameters]
count = 3
flag = true
area = "= count * 2"
[prefabs."箱"]
Mixed = { flag = "= flag", huge = 9007199254740993, real = 1, nested = { y = 2.5 } }
Position = { x = 100 }
Appearance = { shape = "circle", colour = { g = 7.0 } }
[[spawners]]
prefab = "箱"
count = "= count"
random_area = { x = "= area" }
)";
}

TEST(Scene, VectorsAndShapesAreWrittenAsArraysOrTables) {
  const std::array modules{NamedModule{"zones", [](Module& module) { module.components<Zone>(); }}};
  Simulation simulation(SceneSource{"test", "test.toml", R"(modules = ["zones"]
[entities.a.Zone]
wind = [1, 2]
box = [[0, 0, 0], [3, 4, 5]]
ball = { centre = [1, 2, 3], radius = 4 }
floor = { offset = -1 }
)"},
                        modules, SimulationOptions{});
  const Zone zone = Query<const Zone>(simulation.world()).values<Zone>().at(0);
  EXPECT_EQ(zone.wind, (Vec2{1, 2}));
  EXPECT_EQ(zone.box, (Aabb{{0, 0, 0}, {3, 4, 5}}));
  EXPECT_EQ(zone.ball, (Sphere{{1, 2, 3}, 4}));
  EXPECT_EQ(zone.floor, (Plane{up, -1}));
  EXPECT_EQ(zone.beam, Ray{});
}

TEST(Scene, AnyDeclaredComponentCanBeWrittenAndOmittedFieldsKeepTheirDefaults) {
  const auto simulation = load(sample());
  const Query<const Mixed, const Appearance> query(simulation->world());
  EXPECT_EQ(query.count(), 3U);
  query.each([](const Mixed& mixed, const Appearance& look) {
    EXPECT_EQ(std::tuple(mixed.flag, mixed.tiny, mixed.huge, mixed.real),
              std::tuple(true, 5, 9007199254740993U, 1.0));
    EXPECT_EQ(mixed.nested, (Vec3{0, 2.5F, 0}));
    EXPECT_EQ(std::tuple(look.shape, look.colour.r, look.colour.g),
              std::tuple(Shape::circle, 255, 7));
  });
}

TEST(Scene, AnOverrideReachesTheFormulasThatUseIt) {
  const auto simulation = load(sample(), {"count=9", "count=1e3", "flag=false"});
  float low = 100;
  float high = 100;
  const Query<const Mixed, const Position> query(simulation->world());
  query.each([&](const Mixed& mixed, const Position& position) {
    EXPECT_FALSE(mixed.flag);
    EXPECT_EQ(position.z, 0);
    low = std::min(low, position.x);
    high = std::max(high, position.x);
  });
  EXPECT_EQ(query.count(), 1000U);
  EXPECT_NEAR(low, -890, 10);
  EXPECT_NEAR(high, 1090, 10);
}

TEST(Scene, CrlfAndAByteOrderMarkChangeNothing) {
  std::string windows = "\xef\xbb\xbf";
  for (const char letter : sample()) {
    windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  }
  EXPECT_EQ(load(windows)->world().hash(), load(sample())->world().hash());
}

TEST(Scene, AMistakeGetsItsPlaceAndItsCause) {
  const std::string spawner = with_prefab("[[spawners]]");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "1:1: a scene needs 'modules'"},
      {"modules = [\n1 2]", "2:3: Error while parsing array"},
      {"\xff\xfem", "1:1: the file is UTF-16"},
      {"\n'=,'.\"\\\"#\"" + repeated(".a", 15) + " = 1", "2:39: a key may have at most 16 parts"},
      {"module = []", "1:1: unknown section 'module' (did you mean 'modules'?)"},
      {"modules = 'mixed'", "1:11: modules must be an array, not \"mixed\""},
      {"modules = ['mixd']", "1:12: unknown module 'mixd' (did you mean 'mixed'?)"},
      {"modules = ['mixed', 'mixed']", "1:21: module 'mixed' is listed twice"},
      {"[parameters]\na = [1]", "2:5: a must be a number, a boolean or a string, not an array"},
      {"[parameters]\nb = '= a'\na = 1", "2:5: in the formula \"= a\": unknown parameter 'a'"},
      {with_prefab("position = {}"),
       "3:1: unknown component 'position' (did you mean 'Position'?)"},
      {with_prefab("Position = 1"), "3:12: Position must be a table, not 1"},
      {with_prefab("Position.w = 1"), "3:10: unknown Position field 'w' (expected x, y, z)"},
      {with_prefab("Position.x = 'a'"), "3:14: Position.x must be a finite number, not \"a\""},
      {with_prefab("Position.x = nan"), "3:14: Position.x must be a finite number, not nan"},
      {with_prefab("Position.x = 1e39"), "3:14: Position.x must be at most 3.4"},
      {with_prefab("Mixed.real = -2"), "3:14: Mixed.real must be at least -1, not -2"},
      {with_prefab("Mixed.tiny = 128"),
       "3:14: Mixed.tiny must be a whole number from -128 to 127, not 128"},
      {with_prefab("Mixed.huge = 0.5"), "3:14: Mixed.huge must be a whole number from 0 to"},
      {with_prefab("Mixed.flag = 1"), "3:14: Mixed.flag must be true or false, not 1"},
      {with_prefab("Mixed.other = 1"), "3:15: Mixed.other must be a string, not 1"},
      {with_prefab("Appearance.shape = 'cub'"),
       "3:20: unknown Appearance.shape 'cub' (did you mean 'cube'?)"},
      {spawner + "count = 1", "3:1: a spawner needs 'prefab'"},
      {spawner + "prefab = 'q'", "4:10: unknown prefab 'q' (expected p)"},
      {spawner + "prefab = 'p'\ncount = -1",
       "5:9: count must be a whole number from 0 to 33554432, not -1"},
      {spawner + "prefab = 'p'\ncount = 1\nrandom_area.x = -1",
       "6:17: random_area.x must be at least 0"},
      {spawner + "prefab = 'p'\ncount = 2e7\n[[spawners]]\nprefab = 'p'\ncount = 2e7",
       "6:1: this spawner brings the scene to 40000001 entities"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(mistake_in(text), testing::StartsWith("test.toml:" + message));
  }
}

TEST(Scene, DotsInStringsCommentsAndListsAreNotKeys) {
  const std::string dots(99, '.');
  EXPECT_NO_THROW(load("modules = [] # " + dots + "\n[parameters]\na = '" + dots + "'\nb = '''\n'" +
                       dots + "''''\nc = \"\\\"" + dots + "\""));
  EXPECT_THAT(mistake_in("a = [" + repeated("1.5, ", 99) + "]"), testing::HasSubstr("section 'a'"));
}

TEST(Scene, TheDeepestNestingThatIsAllowedDoesNotOverflowTheStack) {
  const std::string level = "{" + repeated("a.", 15) + "a = ";
  EXPECT_THAT(mistake_in("a = " + repeated(level, 250) + "1" + repeated("}", 250)),
              testing::HasSubstr("section 'a'"));
  EXPECT_THAT(mistake_in("a = " + repeated(level, 300)), testing::HasSubstr("nested value depth"));
}

TEST(Scene, ABadOverrideIsNamed) {
  EXPECT_EQ(mistake_in(sample(), {"count"}), "--set count: expected PARAM=VALUE");
  EXPECT_EQ(mistake_in(sample(), {"cuont=1"}),
            "--set cuont=1: unknown parameter 'cuont' (did you mean 'count'?)");
  EXPECT_EQ(mistake_in(sample(), {"count=inf"}), "--set count=inf: count must be a finite number");
  EXPECT_EQ(mistake_in(sample(), {"flag=1"}), "--set flag=1: flag must be true or false");
  EXPECT_THAT(mistake_in(sample(), {"count=1.5"}), testing::EndsWith("not 1.5 (from \"= count\")"));
}

TEST(Scene, ANameIsAFileOrABuiltInScene) {
  const std::array built_in{BuiltInScene{"first", "1"}, BuiltInScene{"second", "2"}};
  const Scratch scratch;
  EXPECT_EQ(find_scene("", built_in).text, "1");
  EXPECT_EQ(find_scene("second", built_in).text, "2");
  const SceneSource file = find_scene(scratch.write("my scene.toml", "3"), built_in);
  EXPECT_EQ(std::tuple(file.name, file.text), std::tuple("my scene", "3"));
  EXPECT_THROWS(find_scene("third", built_in),
                "neither a scene file nor a built-in scene (first, second)");
  EXPECT_THROWS(find_scene(scratch.write("big", std::string(max_scene_bytes + 1, '\n')), built_in),
                "at most 16 MiB");
}

}  // namespace
}  // namespace orrery::test
