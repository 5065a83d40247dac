// Scenes that CMake builds into a program.
#include "embedded_scenes.hpp"

#include <gtest/gtest.h>

#include <orrery/server/test_world.hpp>

#include "base/read_file.hpp"
#include "server/players/game.hpp"

namespace orrery {
namespace {

TEST(EmbeddedScenes, KeepTheirOrderTheirNamesAndEveryByte) {
  const std::vector<BuiltInScene> scenes = embedded_scenes();
  ASSERT_EQ(scenes.size(), 2U);
  EXPECT_EQ(scenes[0].name, "odd scene.v2");
  EXPECT_EQ(scenes[0].toml,
            server::read_file(ORRERY_SOURCE "/tests/product/odd scene.v2.toml", "scene", 1024));
  EXPECT_EQ(scenes[1].name, "outer");
}

TEST(EmbeddedScenes, IncludeEachOtherAsTheirFilesDo) {
  Application application = game::application();
  application.scenes = embedded_scenes();
  TestWorld built_in(application, {.scene = "outer"});
  TestWorld from_files(application, {.scene = ORRERY_SOURCE "/tests/product/outer.toml"});
  EXPECT_EQ(Query<const Position>(built_in.world()).count(), 1U);
  EXPECT_EQ(built_in.world().hash(), from_files.world().hash());
}

}  // namespace
}  // namespace orrery
