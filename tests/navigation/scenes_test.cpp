// Navigation as a scene has it: the page docs/navigation.md, refusals, and the scene `crowd`.
#include <orrery/server/test_world.hpp>

#include "application.hpp"
#include "crowd.hpp"
#include "navigation/terrain.hpp"
#include "navigation_guide.inc"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

TEST(NavigationGuide, TheGuardWaitsForTheGateAndThenPatrolsWithHisDogs) {
  const char* scene =
#include "navigation_scene.inc"
      ;
  TestWorld game({.modules = {{"keep", install_keep}}, .scenes = {{"keep", scene}}});
  game.tick(100);
  const auto guard = [&] { return Query<With<Patrol>>(game.world()).entities().at(0); };
  EXPECT_EQ(game.world().get<Agent>(guard()).state, AgentState::unreachable);
  game.tick(200);
  game.restart();
  game.tick(600);
  EXPECT_EQ(game.world().get<Patrol>(guard()).legs, 1);
  EXPECT_THAT((Query<const Position, With<Follow>>(game.world()).values<Position>()),
              testing::Each(IsNear(game.world().get<Position>(guard()), 4.F)));
  EXPECT_THAT(game.log(), testing::IsEmpty());
}

TEST(NavigationScenes, AnEntityThatNavigationCannotTakeIsRefusedWithItsNameAndLine) {
  const auto refusal = [](const std::string& entity) {
    const std::string scene = "modules = ['physics', 'navigation']\n[entities.it]\n" + entity;
    return message_of([&] { const TestWorld game({.scenes = {{"yard", scene}}}); });
  };
  using testing::HasSubstr;
  EXPECT_THAT(refusal("Agent = { radius = 0 }"),
              HasSubstr("yard.toml:2:1: 'it': Agent.radius is 0"));
  EXPECT_THAT(refusal("children.rider = { Position = {}, Agent = {} }"),
              HasSubstr("cannot have a Parent"));
  EXPECT_THAT(refusal("Destination = [1e6, 0, 0]"), HasSubstr("a part of the Destination"));
  EXPECT_THAT(refusal("NavGrid = {}"), HasSubstr("with no asset, NavGrid.columns is 0"));
  EXPECT_THAT(refusal("NavGrid = { asset = 'x' }"), HasSubstr("unknown asset 'x'"));
  EXPECT_THAT(refusal("NavMesh = { step_height = 1 }"), HasSubstr("NavMesh.step_height is 1"));
  EXPECT_THAT(refusal("Collider = { size = [0, 1, 1] }"), HasSubstr("a part of the size is 0"));
  EXPECT_EQ(refusal("Agent = {}\nNavMesh = {}"), "(nothing was thrown)");
}

TEST(NavigationScenes, AMeshWithoutPhysicsIsLogged) {
  TestWorld game({.scenes = {{"yard", "modules = ['navigation']\nentities.it.NavMesh = {}"}}});
  game.tick(2);
  EXPECT_THAT(game.log(), testing::ElementsAre(testing::HasSubstr("add the module \"physics\"")));
}

TEST(NavigationScenes, TheCrowdCrossesItsTown) {
  TestWorld game(simulations::application(),
                 {.scene = "crowd", .set = {"agents=400", "goals=4"}, .world = {.tick_rate = 10}});
  game.tick(450);
  const auto walkers = Query<const crowd::Walker>(game.world()).values<crowd::Walker>();
  ASSERT_EQ(walkers.size(), 400U);
  EXPECT_LT(std::ranges::count(walkers, 0U, &crowd::Walker::arrivals), 200);
  const auto agents = Query<const Agent>(game.world()).values<Agent>();
  EXPECT_EQ(std::ranges::count(agents, AgentState::unreachable, &Agent::state), 0);
  EXPECT_THAT(game.log(), testing::IsEmpty());
}

}  // namespace
}  // namespace orrery::test
