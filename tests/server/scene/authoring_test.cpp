#include "server/scene/authoring.hpp"

#include <locale>

#include "codec/world_dump.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

TEST_F(Authoring, EachKindOfComponentGoesFromASceneToADump) {
  World& world = load_text(R"([entities."ü"]
Label = { text = "==größe", marks = [1, 2.0] }
Stop = [{ number = 1, guard = "later" }, [2, ""], {}]
Shield = { strength = 8 }
Stunned = {}
disabled = ["Shield", "Stop"]
[entities.later]
Total = [5]
Leader = { entity = "ü" }
Lease = {}
Peak = {}
Disabled = {}
)");
  server::WorldDump(world, scratch.path("dump")).write();
  EXPECT_EQ(scratch.read("dump"), R"({"tick": 0}
{"id": "4294967296", "Label": {"text": "=größe", "marks": [1, 2]}, "Shield": {"strength": 8}, "Stop": [{"number": 1, "guard": "4294967297"}, {"number": 2, "guard": null}, {"number": -1, "guard": null}], "Stunned": {}, "disabled": ["Shield", "Stop"]}
{"id": "4294967297", "Disabled": {}, "Leader": {"entity": "4294967296"}, "Lease": {"slot": 0}, "Total": {"value": 5}}
)");
  EXPECT_EQ(world.clone().hash(), world.hash());
}

TEST_F(Authoring, AnEntityBasedOnAPrefabGetsItsChildrenAndOverridesFieldByField) {
  const World& world = load_text(R"([prefabs.wheel]
Position = { x = 1, y = 2 }
Link = { other = "wheel" }
[prefabs.car]
Link = { other = "car/left" }
children.left = { prefab = "wheel", Position.x = -1, Leader.entity = "car" }
[entities.taxi]
prefab = "car"
Euler = { y = 180 }
children.left.Position.z = 3
children.sign.Marked = {}
[entities.driver]
Parent = { entity = "taxi/left" }
)");
  const std::vector<Entity> entities = all();
  ASSERT_EQ(entities.size(), 4U);
  const Entity taxi = entities[0];
  const Entity left = entities[1];
  EXPECT_EQ(world.get<Link>(taxi).other, left);
  EXPECT_EQ(world.get<Link>(left).other, left);
  EXPECT_EQ(world.get<Leader>(left).entity, taxi);
  EXPECT_EQ(world.get<Position>(left), (Vec3{-1, 2, 3}));
  EXPECT_EQ(world.get<Parent>(entities[2]).entity, taxi);
  EXPECT_LT(length(world.get<LocalToWorld>(entities[3]).position() - Vec3{1, 2, -3}), 1e-5);
  simulation->world().destroy(taxi);
  EXPECT_THAT(all(), ElementsAre(entities[3]));
}

TEST_F(Authoring, ABakerRunsOnWhatAllTheLayersGiveAndLeavesNoTrace) {
  const World& world = load_text(R"([prefabs.base]
Dozens = { count = 2 }
Patrol = { stops = 5 }
[entities.a]
prefab = "base"
Dozens = { extra = 1 }
Patrol = { guard = "b", stops = 2 }
[entities.b]
prefab = "base"
Count = { value = 7 }
)");
  const std::vector<Entity> entities = all<With<Marked>>();
  EXPECT_EQ(world.get<Count>(entities.at(0)).value, 25);
  EXPECT_EQ(world.get<Count>(entities.at(1)).value, 7);
  const Buffer<const Stop> stops = world.read_buffer<Stop>(entities[0]);
  EXPECT_THAT(std::vector(stops.begin(), stops.end()),
              ElementsAre(Stop{0, entities[1]}, Stop{1, entities[1]}));
}

TEST_F(Authoring, SpawnersLayCopiesOutOnAGridOrACircle) {
  World& world = load_text(R"([prefabs.p]
Position = { y = 1 }
children.c.Marked = {}
[entities.hub]
[[spawners]]
prefab = "p"
grid = { x = 2, z = 3, spacing = 2 }
centre = [10, 0, 0]
[[spawners]]
prefab = "p"
count = 4
circle = { radius = 3 }
parent = "hub"
[[spawners]]
prefab = "p"
count = 200
circle = { radius = 5, random = true }
)");
  const std::vector<Position> places = Query<const Position>(world).values<Position>();
  ASSERT_EQ(places.size(), 210U);
  EXPECT_THAT(std::vector<Vec3>(places.begin(), places.begin() + 6),
              ElementsAre(Vec3{9, 1, -2}, Vec3{11, 1, -2}, Vec3{9, 1, 0}, Vec3{11, 1, 0},
                          Vec3{9, 1, 2}, Vec3{11, 1, 2}));
  EXPECT_LT(length(places[7] - Vec3{0, 1, 3}), 1e-5);
  Vec3 sum;
  for (const Position& place : std::span(places).subspan(10)) {
    EXPECT_NEAR(length(place - up), 5, 1e-5);
    sum += place - up;
  }
  EXPECT_LT(length(sum) / 200, 1);
  EXPECT_EQ((all<With<Position, Parent>>().size()), 4U);
  EXPECT_EQ((all<With<Marked, Parent>>().size()), 210U);
}

TEST_F(Authoring, ASceneSwitchesSystemsOffAndOn) {
  const std::string text =
      "parameters.ten = true\nentities.a.Count = [1]\n[systems]\n"
      "'count up' = false\n'times ten' = '= ten'";
  for (const bool ten : {true, false}) {
    const World& world = load_text(text, {ten ? "ten=true" : "ten=false"});
    simulation->tick();
    EXPECT_EQ(world.get<Count>(all().at(0)).value, ten ? 10 : 1);
  }
}

TEST_F(Authoring, EachMistakeGetsItsPlaceAndItsCause) {
  const std::string entity = "[entities.a]\n";
  const std::string spawner = "[prefabs.p]\n[[spawners]]\nprefab = 'p'\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"systems.'count upp' = true", "2:9: unknown system 'count upp' (did you mean 'count up'?)"},
      {entity + "Dozns = {}", "3:1: unknown component 'Dozns' (did you mean 'Dozens'?)"},
      {entity + "childern = {}", "3:1: unknown component 'childern' (did you mean 'children'?)"},
      {entity + "Patrol.stops = -1", "3:1: Patrol: stops cannot be negative"},
      {entity + "Link.other = 'bb'\n[entities.b]", "3:14: unknown entity 'bb' (did you mean 'b'?)"},
      {entity + "Link.other = 'a/kid'\nchildren.kids = {}",
       "3:14: unknown child 'kid' (did you mean 'kids'?)"},
      {entity + "prefab = 'bose'\n[prefabs.base]",
       "3:10: unknown prefab 'bose' (did you mean 'base'?)"},
      {entity + "Stop = { number = 1 }", "3:8: the buffer Stop must be an array, not a table"},
      {entity + "Stop = [{}, { numbr = 1 }]",
       "3:15: unknown Stop[1] field 'numbr' (did you mean 'number'?)"},
      {entity + "Position = [1, 2]", "3:12: Position must have 3 values, not 2"},
      {entity + "Rotation.w = inf", "3:14: Rotation.w must be a finite number, not inf"},
      {entity + "Label.marks = [1, 10]", "3:19: Label.marks[1] must be a whole number from 0 to 9"},
      {entity + "Label.text = 'thirteen long'", "3:14: Label.text may have at most 12 bytes"},
      {entity + "Count = {}\ndisabled = ['Count']",
       "4:13: unknown enableable component of this entity 'Count'"},
      {entity + "Rotation = { y = 0.7071 }",
       "3:12: Rotation is a quaternion, and must have length 1"},
      {entity + "Parent = ['p']\n[prefabs.p]", "3:10: a prefab cannot be the Parent"},
      {"parameters.x = nan", "2:16: x must be a finite number"},
      {entity + "Child = []", "3:1: a scene cannot write Child"},
      {entity + "Parent = {}", "3:10: Parent must name an entity"},
      {entity + "children.b.Parent = { entity = 'a' }", "3:21: a child already has a Parent"},
      {entity + "Total = {}\n[entities.b]\nTotal = {}", "5:9: Total is a singleton"},
      {"[prefabs.a]\nTotal = {}", "3:9: a prefab cannot have Total"},
      {"[prefabs.a]\n" + entity, "3:11: the name 'a' is taken"},
      {"[entities.'a/b']", "2:11: a name cannot be empty or have a '/'"},
      {entity + "Parent = ['a']", "3:10: the parents have a cycle"},
      {entity + "Parent = ['a/b/c']\nchildren.b.children.c = {}", "4:10: the parents have a cycle"},
      {"[prefabs.a]\nchildren.c.prefab = 'b'\n[prefabs.b]\nprefab = 'a'",
       "5:10: the prefabs have a cycle: 'a' uses 'b' uses 'a'"},
      {spawner + "grid = { x = 1e4, y = 1e4 }", "5:8: this grid has more cells than the limit"},
      {spawner + "grid = {}\ncount = 1", "6:9: a spawner with a grid has no count"},
      {spawner + "stack = { x = 3, z = 2, taper = true }\ncount = 9",
       "5:9: this stack has room for only 8 of the 9"},
      {spawner + "stack.z = 0\ncount = 1", "5:1: this stack has room for only 0"},
      {spawner + "grid = {}\ncircle = {}", "3:1: a spawner may have only one of"},
      {spawner + "count = 1\ncircle.radios = 1",
       "6:8: unknown circle field 'radios' (did you mean 'radius'?)"},
      {spawner + "count = 2e7\n[prefabs.p.children.c]",
       "3:1: this spawner brings the scene to 40000002 entities"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(mistake(text), StartsWith("main.toml:" + message));
  }
}

TEST_F(Authoring, ANameBeyondAsciiWithNoQuotesGetsAHint) {
  for (const char* text : {"[entities.héros]", "parameters.数 = 1"}) {
    EXPECT_THAT(mistake(text), testing::HasSubstr("goes in quotes"));
  }
}

TEST_F(Authoring, PrefabsThatMultiplyOrNestWithoutEndAreRefused) {
  std::string doubling = "prefabs.p0 = {}\n";
  std::string chain = doubling;
  for (int level = 1; level < 100; ++level) {
    const std::string own = "prefabs.p" + std::to_string(level);
    const std::string below = ".prefab = 'p" + std::to_string(level - 1) + "'\n";
    doubling.append(own)
        .append(".children.a")
        .append(below)
        .append(own)
        .append(".children.b")
        .append(below);
    chain.append(own).append(below);
  }
  EXPECT_THAT(mistake(doubling), testing::HasSubstr("may write out at most 524288 entities"));
  EXPECT_THAT(mistake(chain), testing::HasSubstr("may nest at most 64 deep"));
}

TEST_F(Authoring, TheLocaleChangesNoNumber) {
  struct Commas : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
  const std::locale before = std::locale::global({std::locale(), new Commas});
  const World& world =
      load_text("parameters.z = 0.0\nentities.a.Position = [1.125, '= 2.500', '= z']", {"z=0.75"});
  std::locale::global(before);
  EXPECT_EQ(world.get<Position>(all().at(0)), (Vec3{1.125F, 2.5F, 0.75F}));
}

}  // namespace
}  // namespace orrery::test
