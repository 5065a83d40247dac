// `bake` writes what a run would have baked, whatever state the last file is in.
#include "cli/bake_command.hpp"

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <orrery/navigation.hpp>
#include <orrery/navigation/detail/inspection.hpp>

#include "base/input_error.hpp"
#include "base/read_file.hpp"

namespace orrery::server {
namespace {

// The three floors are too far apart to share a tile.
constexpr std::string_view baked_level = R"(
modules = ["physics", "navigation"]
[parameters]
side = 10
[scenes.annex]
file = "annex.toml"
[entities]
floor = { Position = [0, -0.5, 0], Collider = { size = ["= side", 1, 10] } }
wing = { Position = [100, 0, 0] }
wing_floor = { Parent = { entity = "wing" }, Position = [0, -0.5, 0], Collider = { size = [10, 1, 10] } }
walker = { Position = [97, 0, -3], Agent = {}, Destination = [103, 0, 3] }
)";
constexpr std::string_view baked_annex = R"(
[entities]
floor = { Position = [-100, -0.5, 0], Collider = { size = [10, 1, 10] } }
)";
constexpr std::string_view plain_mesh = "mesh = { NavMesh = {} }\n";
constexpr std::string_view named_mesh =
    "mesh = { NavMesh = { baked = 'meshes' } }\n[assets]\nmeshes = './level.nav'\n";

class BakeCommand : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "orrery-bake-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder_ = name;
    write("annex.toml", baked_annex);
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, std::string_view text) const {
    std::ofstream(path(name)) << text;
  }
  [[nodiscard]] std::string read(const std::string& name) const {
    return read_file(path(name), "file", 1 << 20);
  }
  [[nodiscard]] SceneSource level(std::string_view mesh) const {
    write("level.toml", std::string(baked_level) + std::string(mesh));
    return find_scene(path("level.toml"), {});
  }
  [[nodiscard]] std::string refusal(const SceneSource& source, const std::string& output) const {
    try {
      return "no refusal: " + bake_to_file(source, {}, {}, path(output));
    } catch (const InputError& error) {
      return error.what();
    }
  }

 private:
  std::filesystem::path folder_;
};

std::uint64_t hash_without_asset_name(Simulation& simulation) {
  for (int tick = 0; tick < 30; ++tick) {
    simulation.tick();
  }
  World& world = simulation.world();
  Query<navigation::NavMesh>(world).each([](navigation::NavMesh& mesh) { mesh.baked = {}; });
  return world.hash();
}

TEST_F(BakeCommand, ARunWithTheFileBakesNoTileAndHasTheSameHash) {
  const std::string line = bake_to_file(level(plain_mesh), {}, {}, path("level.nav"));
  Simulation plain(level(plain_mesh), {}, {});
  Simulation baked(level(named_mesh), {}, {});
  EXPECT_EQ(hash_without_asset_name(baked), hash_without_asset_name(plain));
  EXPECT_EQ(navigation::detail::work_done(baked.world()).tiles, 0U);

  const std::uint64_t tiles = navigation::detail::work_done(plain.world()).tiles;
  EXPECT_GE(tiles, 3U);
  EXPECT_THAT(line, testing::HasSubstr(": " + std::to_string(tiles) + " tiles, "));
  EXPECT_THAT(line, testing::HasSubstr(std::to_string(read("level.nav").size()) + " bytes"));
  EXPECT_THAT(line, testing::EndsWith(R"([assets] meshes = "level.nav")"));

  std::set<std::int64_t> floors;
  const auto picture = navigation::detail::picture_of_ground(baked.world());
  for (const Vec3& corner : picture.meshes.at(0).triangles) {
    floors.insert(std::lround(corner.x / 100));
  }
  EXPECT_THAT(floors, testing::ElementsAre(-1, 0, 1));
}

TEST_F(BakeCommand, TheSceneMayNameTheFileWhileItIsMissingStaleOrDamaged) {
  const auto bake_again = [&](const SimulationOptions& options) {
    bake_to_file(level(named_mesh), {}, options, path("level.nav"));
    return read("level.nav");
  };
  const std::string first = bake_again({});
  EXPECT_NE(bake_again({.overrides = {"side=14"}}), first);
  EXPECT_EQ(bake_again({.threads = 2}), first);
  write("level.nav", first.substr(0, first.size() / 2));
  EXPECT_THROW(Simulation(level(named_mesh), {}, {}), InputError);
  EXPECT_EQ(bake_again({}), first);
  EXPECT_FALSE(std::filesystem::exists(path("level.nav.tmp")));
}

TEST_F(BakeCommand, ARefusalSaysWhyAndLeavesTheFileAlone) {
  using testing::HasSubstr;
  write("level.nav", "old");
  EXPECT_THAT(refusal(level(""), "level.nav"), HasSubstr("it has no NavMesh"));
  write("empty.toml", "modules = []");
  EXPECT_THAT(refusal(find_scene(path("empty.toml"), {}), "level.nav"),
              HasSubstr("lacks the module \"navigation\""));
  EXPECT_EQ(read("level.nav"), "old");
  EXPECT_THAT(refusal(level(plain_mesh), "level.toml"), HasSubstr("the scene itself"));
  EXPECT_THAT(refusal(level(plain_mesh), "."), HasSubstr("an ordinary file"));
  EXPECT_THAT(refusal(level(plain_mesh), "no/level.nav"), HasSubstr("folder does not exist"));
}

}  // namespace
}  // namespace orrery::server
