#include <orrery/server/sub_scene.hpp>

#include "server/scene/authoring.hpp"

namespace orrery::test {
namespace {

using testing::HasSubstr;

class SubScenes : public Authoring {
 protected:
  SubScenes() {
    std::filesystem::create_directory(scratch.path("my rooms"));
    save("my rooms/cellar.toml", R"(parameters.rats = 1
entities.trap = { prefab = "crate", Link.other = "door", Parent.entity = "door" }
scenes.hole.file = "hole.toml"
[[spawners]]
prefab = "crate"
count = "= rats"
)");
    save("my rooms/hole.toml", "entities.mouse = { Leader.entity = 'door', Link.other = 'trap' }");
  }

  World& load_house(const std::string& more = "") {
    World& world = load_text(R"(parameters.rats = 3
prefabs.crate = { Marked = {}, children.lid = {} }
entities.door = { Link.other = "cellar", Position = [4, 0, 0] }
scenes.cellar = { file = "my rooms/cellar.toml", load = false, set.rats = "= rats" }
)" + more);
    applier = all().at(0);
    cellar = world.get<Link>(applier).other;
    return world;
  }

  Entity applier;
  Entity cellar;
};

TEST_F(SubScenes, TheyComeAndGoWhileTheWorldRunsAndSeeTheNamesAroundThem) {
  World& world = load_house();
  const std::uint64_t without = world.hash();
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(world.size(), 2U);
    world.add<RequestLoad>(cellar);
    simulation->tick();
    EXPECT_EQ(world.get<SubScene>(cellar).state, SceneState::loaded);
    EXPECT_EQ(all<With<Marked>>().size(), 4U);
    const Entity mouse = all<With<Leader>>().at(0);
    const Entity trap = world.get<Link>(mouse).other;
    EXPECT_EQ(world.get<Leader>(mouse).entity, applier);
    EXPECT_EQ(world.get<LocalToWorld>(trap).position().x, 4);
    world.instantiate(trap);

    world.remove<RequestLoad>(cellar);
    simulation->tick();
    world.remove<LocalToWorld>(applier);
    EXPECT_EQ(world.hash(), without);
  }
}

TEST_F(SubScenes, DestroyingItsEntityUnloadsOneForGood) {
  World& world = load_house();
  world.add<RequestLoad>(cellar);
  simulation->tick();
  world.destroy(cellar);
  simulation->tick();
  EXPECT_EQ(all(), std::vector{applier});
}

TEST_F(SubScenes, OneThatFailsToLoadLeavesTheWorldAsItWas) {
  save("vault.toml", "entities.a = {}\nentities.b.Total = {}");
  save("huge.toml", "prefabs.p = {}\nspawners = [{ prefab = 'p', count = 33554431 }]");
  World& world = load_house(
      "entities.score.Total = {}\nscenes.vault = { file = 'vault.toml', load = false }\n"
      "scenes.huge = { file = 'huge.toml', load = false }");
  world.destroy(applier);
  const std::vector<Entity> scenes = all<With<SubScene>>();
  const std::array reasons{"cellar.toml:2:58: the parent has been destroyed, so sub-scene 'cellar'",
                           "vault.toml:2:20: Total is a singleton", "the world has no room"};
  const World before = world.clone();
  for (std::size_t index = 0; index < reasons.size(); ++index) {
    world.add<RequestLoad>(scenes.at(index));
    simulation->tick();
    EXPECT_THAT(std::vector(simulation->warnings().begin(), simulation->warnings().end()),
                testing::ElementsAre(HasSubstr(reasons[index])));
    EXPECT_EQ(world.get<SubScene>(scenes[index]).state, SceneState::failed);
    simulation->tick();
    EXPECT_TRUE(simulation->warnings().empty());
    world.remove<RequestLoad>(scenes[index]);
    simulation->tick();
    EXPECT_EQ(world.hash(), before.hash());
  }
  EXPECT_EQ(world.create(), before.clone().create());
}

TEST_F(SubScenes, OneCanTakeAnothersSingletonInTheSameTick) {
  save("level.toml", "parameters.n = 0\nentities.rules.Total = ['= n']");
  World& world = load_text(
      "scenes.two = { file = 'level.toml', load = false, set.n = 2 }\n"
      "scenes.one = { file = 'level.toml', set.n = 1 }");
  EXPECT_EQ(world.get<Total>(world.holder<Total>()).value, 1);
  const std::vector<Entity> scenes = all<With<SubScene>>();
  world.add<RequestLoad>(scenes.at(0));
  world.remove<RequestLoad>(scenes.at(1));
  simulation->tick();
  EXPECT_EQ(world.get<Total>(world.holder<Total>()).value, 2);
}

TEST_F(SubScenes, ABuiltInSceneCanBeIncludedByName) {
  const World& world = load_text("scenes.s.file = 'stock'");
  EXPECT_EQ(world.get<Count>(all<With<Count>>().at(0)).value, 70);
}

TEST_F(SubScenes, AMistakeInOneIsFoundAtTheStartEvenIfItIsNotLoaded) {
  save("typo.toml", "\r\nentities.a.Markd = {}");
  save("loop.toml", "scenes.back.file = 'my rooms/../main.toml'");
  save("half.toml", "prefabs.p = {}\nspawners = [{ prefab = 'p', count = 2e7 }]");
  EXPECT_EQ(mistake("scenes.s = { file = 'typo.toml', load = false }"),
            "typo.toml:2:12: unknown component 'Markd' (did you mean 'Marked'?)");
  EXPECT_EQ(mistake("scenes.s.file = 'loop.toml'"),
            "loop.toml:1:20: the includes have a cycle: main.toml includes loop.toml includes my "
            "rooms/../main.toml");
  EXPECT_EQ(mistake("scenes.s.file = 'gone.toml'"),
            "main.toml:2:17: 'gone.toml' is neither a scene file nor a built-in scene (stock)");
  EXPECT_EQ(mistake("scenes.s = { file = 'my rooms/cellar.toml', set.rat = 1 }"),
            "main.toml:2:49: unknown parameter 'rat' (did you mean 'rats'?)");
  EXPECT_EQ(mistake("scenes.s = { file = 'my rooms/cellar.toml', set.rats = 'x' }"),
            "main.toml:2:56: rats must be a finite number, not \"x\"");
  EXPECT_THAT(mistake("scenes.a.file = 'half.toml'\nscenes.b.file = 'half.toml'"),
              HasSubstr("main.toml:3:8: this sub-scene brings the scene to 40000004 entities"));
}

TEST_F(SubScenes, IncludesThatMultiplyOrNestWithoutEndAreRefused) {
  save("0.toml", "");
  for (int level = 1; level <= 17; ++level) {
    const std::string below = ".file = '" + std::to_string(level - 1) + ".toml'\n";
    save(std::to_string(level) + ".toml",
         std::string("scenes.a").append(below).append("scenes.b").append(below));
  }
  EXPECT_THAT(mistake("scenes.s.file = '13.toml'"), HasSubstr("at most 4096 sub-scenes"));
  EXPECT_THAT(mistake("scenes.s.file = '17.toml'"), HasSubstr("nest at most 16 deep"));
}

}  // namespace
}  // namespace orrery::test
