// Each folder in fixtures/ was written by the first program that had its format. Every later
// program must open them all, so they are never recorded again. For a new format, add a folder:
//
//   persistence_tests --gtest_also_run_disabled_tests --gtest_filter=*RecordTodaysFormat
#include <filesystem>

#include <gmock/gmock.h>

#include <orrery/server/sub_scene.hpp>

#include "persistence/archive.hpp"
#include "persistence/blocks.hpp"
#include "server/persistence/kept_bank.hpp"

namespace orrery::test {
namespace {

std::string fixture_folder(std::uint64_t format) {
  return ORRERY_FIXTURES "/format-" + std::to_string(format);
}

MemoryDisk::Files read_fixture(std::uint64_t format) {
  MemoryDisk::Files files;
  const auto disk = server::look_at_directory(fixture_folder(format));
  for (const std::string& name : disk->list()) {
    files[name] = disk->read(name);
  }
  return files;
}

TEST(Fixtures, DISABLED_RecordTodaysFormat) {
  const std::string scene =
      std::string(bank::scene) + R"(scenes.vault = { file = "vault", load = false })";
  BankOptions options;
  options.application.scenes = {{"bank", scene},
                                {"vault", "entities.bar = { Receipt = { amount = 1000 } }"}};
  options.open.simulation = {.world = {.seed = 11}, .overrides = {"count=90"}};
  MemoryDisk disk;
  KeptBank bank(disk.open(), options);
  bank.simulation().schedule().set_enabled("react to switches", false);
  bank.run_to(17);
  ASSERT_FALSE(std::filesystem::exists(fixture_folder(server::save_format)));
  const auto folder = server::hold_directory(fixture_folder(server::save_format));
  for (const char* name : {"00000003-12.checkpoint", "00000003-12.journal"}) {
    folder->create(name)->append(disk.files().at(name));
  }
}

// This holds whatever becomes of the built-in components, the hash or the layout.
TEST(Fixtures, EveryFormatOpensWithAllThatWasSaved) {
  for (std::uint64_t format = 1; format <= server::save_format; ++format) {
    MemoryDisk disk(read_fixture(format));
    KeptBank bank(disk.open(), {.open = {.force_replay = true}});
    World& world = bank.simulation().world();
    EXPECT_EQ(bank.tick(), 17U);
    EXPECT_EQ(world.settings().seed, 11U);

    const auto& [player, ticket] = *bank.simulation().applier().tickets().begin();
    EXPECT_EQ(ticket.current, std::string(64, 'a'));
    EXPECT_EQ(world.get<bank::Customer>(player).name.view(), "Ada");
    EXPECT_EQ(world.get<bank::Lean>(player).x, 4);
    EXPECT_EQ(world.get<Player>(player).last_command, 16U);

    world.add<RequestLoad>(Query<With<SubScene>>(world));
    bank.simulation().tick();
    int total = 0;
    Query<const bank::Receipt>(world).each([&](const bank::Receipt& receipt) {
      total += receipt.amount;
      EXPECT_EQ(receipt.data_bytes, receipt.note.view() == "for lunch" ? 3U : 0U);
    });
    EXPECT_EQ(total, 1000 - (16 * 17 / 2));
  }
}

TEST(Fixtures, DamageToACheckpointsFurtherBlockIsNoticed) {
  server::Checkpoint checkpoint =
      server::decode_checkpoint(read_fixture(server::save_format).at("00000003-12.checkpoint"));
  checkpoint.setup.entities[7] = {Entity(1, 1)};
  std::string file = server::encode_checkpoint(checkpoint);
  EXPECT_EQ(server::decode_checkpoint(file).setup.entities, checkpoint.setup.entities);
  file.back() = static_cast<char>(file.back() + 1);
  EXPECT_THROW(server::decode_checkpoint(file), server::Damaged);
}

// A change that breaks this makes users' journals replay differently, and needs a new version.
TEST(Fixtures, TheFirstFormatStillReplaysToItsRecordedHashes) {
  MemoryDisk disk(read_fixture(1));
  ASSERT_EQ(server::Segment(*disk.open(), {3, 12}).hashes().size(), 2U);
  EXPECT_EQ(KeptBank(disk.open()).tick(), 17U);
}

}  // namespace
}  // namespace orrery::test
