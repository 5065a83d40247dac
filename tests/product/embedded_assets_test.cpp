// Assets that CMake builds into a program. The working directory has none of their files.
#include <gmock/gmock.h>

#include <orrery/ecs/asset.hpp>
#include <orrery/server/test_world.hpp>

#include "base/read_file.hpp"
#include "embedded_scenes.hpp"
#include "server/players/game.hpp"
#include "support/scratch.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

struct Sea {
  static constexpr std::string_view asset = "sea";
  explicit Sea(std::span<const std::byte> bytes)
      : text(reinterpret_cast<const char*>(bytes.data()), bytes.size()) {}
  std::string text;
};

Application charted() {
  Application application = game::application();
  application.scenes = embedded_scenes();
  return application;
}

TEST(EmbeddedAssets, KeepEveryByteAlsoAcrossARestart) {
  const std::string bytes =
      server::read_file(ORRERY_SOURCE "/tests/product/maps/sea.bin", "asset", 1024);
  const Application application = charted();
  TestWorld test(application);
  EXPECT_EQ(Asset<Sea>(test.world())->text, bytes);
  test.restart();
  EXPECT_EQ(Asset<Sea>(test.world())->text, bytes);
}

TEST(EmbeddedAssets, BelongToTheBuiltInSceneAndNotToAFileOfItsName) {
  const Scratch folder;
  const Application application = charted();
  const std::string scene = folder.write("charted.toml", std::string(application.scenes[0].toml));
  EXPECT_THROWS(TestWorld(application, {.scene = scene}), "sea.bin: cannot read the asset");
  const TestOptions outer{.scene =
                              folder.write("a.toml", "modules = []\nscenes.b.file = 'charted'")};
  EXPECT_EQ(Asset<Sea>(TestWorld(application, outer).world())->text.size(), 9U);
}

TEST(EmbeddedAssets, LeaveABuiltInScenesOtherAssetsOnDisk) {
  const Scratch folder;
  const std::string text = "modules = []\nassets.sea = '" + folder.write("other", "calm") + "'";
  Application application = charted();
  application.scenes[0].toml = text;
  EXPECT_EQ(Asset<Sea>(TestWorld(application).world())->text, "calm");
}

}  // namespace
}  // namespace orrery::test
