#include <filesystem>

#include <orrery/server/migration.hpp>
#include <orrery/server/sub_scene.hpp>

#include "persistence/blocks.hpp"
#include "persistence/replayer.hpp"
#include "server/persistence/kept_bank.hpp"
#include "support/scratch.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using testing::HasSubstr;
using Files = MemoryDisk::Files;

/// Also checks that no file has changed.
std::string refusal_of(const Files& files, const BankOptions& options = {}) {
  MemoryDisk disk(files);
  std::string message = message_of([&] { KeptBank(disk.open(), options); });
  EXPECT_EQ(disk.calls(), 0U);
  return message;
}

std::uint64_t resumed_tick(MemoryDisk& disk, const BankOptions& options = {}) {
  KeptBank bank(disk.open(), options);
  const std::uint64_t tick = bank.tick();
  bank.run_to(tick + 10);
  EXPECT_EQ(bank.hash(), bank_hash_at(tick + 10));
  return tick;
}

std::uint64_t resumed_tick(const Files& files, const BankOptions& options = {}) {
  MemoryDisk disk(files);
  return resumed_tick(disk, options);
}

/// The files at the end, and how long the second segment was at an earlier tick.
std::pair<Files, std::size_t> killed_after_noting_size(std::uint64_t earlier, std::uint64_t end) {
  MemoryDisk disk;
  KeptBank bank(disk.open());
  bank.run_to(earlier);
  const std::size_t size = disk.files().at("00000002-6.journal").size();
  bank.run_to(end);
  return {disk.files(), size};
}

TEST(Recovery, AWorldGoesOnFromItsLastTickHoweverItEnded) {
  for (const std::uint64_t tick : {0U, 1U, 6U, 17U}) {
    EXPECT_EQ(resumed_tick(bank_killed_at(tick)), tick);
    EXPECT_EQ(resumed_tick(bank_stopped_at(tick)), tick);
  }
}

TEST(Recovery, TicketsAndSwitchesAreKept) {
  MemoryDisk disk;
  server::Tickets tickets;
  {
    KeptBank bank(disk.open());
    bank.run_to(2);
    tickets = bank.simulation().applier().tickets();
    bank.simulation().schedule().set_enabled("stir", false);
    bank.recorder().close();
  }
  KeptBank bank(disk.open());
  EXPECT_EQ(bank.simulation().applier().tickets(), tickets);
  for (const SystemReport& system : bank.simulation().schedule().systems()) {
    EXPECT_EQ(system.enabled, system.name != "stir");
  }
}

TEST(Recovery, EntriesThatNoTickHasFollowedAreKept) {
  MemoryDisk disk;
  std::uint64_t hash = 0;
  {
    KeptBank bank(disk.open());
    bank.run_to(2);
    bank::play_tick(bank.simulation());
    bank.simulation().apply({.kind = server::Entry::Kind::enlist, .name = "teller"});
    bank.recorder().commit(server::Clock::now());
    bank.recorder().flush();
    hash = bank.hash();
  }
  EXPECT_EQ(KeptBank(disk.open()).hash(), hash);
}

TEST(Recovery, AJournalThatIsTornAtAnyByteLosesOnlyItsLastGroup) {
  const auto [files, whole] = killed_after_noting_size(7, 8);
  for (std::size_t size = whole; size < files.at("00000002-6.journal").size(); size += 3) {
    Files torn = files;
    torn.at("00000002-6.journal").resize(size);
    MemoryDisk disk(torn);
    ASSERT_EQ(KeptBank(disk.open()).tick(), 7U);
    ASSERT_EQ(disk.files().at("00000002-6.journal").size(), whole);
  }
}

TEST(Recovery, DamageAtAnyByteBeforeTheLastGroupIsRefused) {
  const auto [files, whole] = killed_after_noting_size(7, 8);
  for (std::size_t byte = 0; byte < whole; byte += 5) {
    Files damaged = files;
    damaged.at("00000002-6.journal")[byte] ^= 4;
    ASSERT_THAT(refusal_of(damaged), HasSubstr("00000002-6.journal is damaged")) << byte;
  }
}

TEST(Recovery, ACorruptCheckpointFallsBackToTheOneBeforeAndIsKept) {
  for (const std::size_t byte : {0U, 41U, 50U, 400U}) {
    Files files = bank_killed_at(14);
    files.at("00000003-12.checkpoint")[byte] ^= 2;
    MemoryDisk disk(files);
    BankOptions options;
    options.save.kept_checkpoints = 2;
    EXPECT_EQ(resumed_tick(disk, options), 14U);
    EXPECT_EQ(disk.files().at("00000003-12.checkpoint.corrupt"),
              files.at("00000003-12.checkpoint"));
  }
}

TEST(Recovery, AFallbackThatWouldSkipDurableCommandsIsRefused) {
  auto [files, at_tick_9] = killed_after_noting_size(9, 14);
  files.at("00000003-12.checkpoint").clear();
  Files cut = files;
  cut.at("00000002-6.journal").resize(at_tick_9);
  EXPECT_THAT(refusal_of(cut), HasSubstr("00000002-6.journal is damaged: it is sound up to"));
  files.erase("00000002-6.journal");
  EXPECT_THAT(refusal_of(files), HasSubstr("the journal breaks off at tick 6"));
  files.at("00000002-6.checkpoint").clear();
  files.at("00000001-0.checkpoint").clear();
  EXPECT_THAT(refusal_of(files), HasSubstr("has no sound checkpoint"));
}

TEST(Recovery, ANewerFormatOrAnotherWorldsJournalIsRefused) {
  for (const std::string kind : {"checkpoint", "journal"}) {
    Files files = bank_killed_at(8);
    std::string payload;
    server::Archive::writing(payload).write("Orrery " + kind, server::save_format + 1);
    files.at("00000002-6." + kind) = server::make_block(payload, 0);
    EXPECT_THAT(refusal_of(files),
                HasSubstr(kind + ": it has format " + std::to_string(server::save_format + 1)));
  }
  Files files = bank_killed_at(8);
  files.at("00000002-6.journal") = bank_killed_at(8).at("00000002-6.journal");
  EXPECT_THAT(refusal_of(files), HasSubstr("is of another world"));
}

TEST(Recovery, OneCheckpointIsAWholeBackup) {
  const std::string name = "00000003-12.checkpoint";
  EXPECT_EQ(resumed_tick({{name, bank_killed_at(14).at(name)}}), 12U);
}

TEST(Recovery, OnlyTheNewestCheckpointsAndTheirJournalsAreKept) {
  MemoryDisk disk({{"notes.txt", "mine"}, {"00000001-5.checkpoint.tmp", "half"}});
  BankOptions options;
  options.save.kept_checkpoints = 2;
  KeptBank(disk.open(), options).run_to(20);
  EXPECT_THAT(disk.open()->list(),
              testing::ElementsAre("00000003-12.checkpoint", "00000003-12.journal",
                                   "00000004-18.checkpoint", "00000004-18.journal", "notes.txt"));
}

TEST(Recovery, AServerThatFailsAtEachStartNeitherErasesItsPastNorFillsTheDisk) {
  MemoryDisk disk(bank_killed_at(14));
  BankOptions options;
  options.save.kept_checkpoints = 4;
  for (int start = 0; start < 10; ++start) {
    EXPECT_EQ(KeptBank(disk.open(), options).tick(), 14U);
  }
  const std::vector<server::SavePoint> kept = server::Catalogue(*disk.open()).checkpoints;
  EXPECT_EQ(kept.front().tick, 0U);
  EXPECT_EQ(kept.size(), 6U);
}

TEST(Recovery, AnotherWorldsCheckpointIsNotTakenForTheNewest) {
  Files files = bank_killed_at(8);
  files["00000003-12.checkpoint"] = bank_killed_at(14).at("00000003-12.checkpoint");
  EXPECT_THAT(refusal_of(files), HasSubstr("are of different worlds"));
}

TEST(Recovery, OptionsThatConflictWithTheSavedWorldAreRefused) {
  BankOptions first;
  first.open.simulation = {.world = {.seed = 7, .tick_rate = 30}, .overrides = {"count=9"}};
  const Files files = bank_killed_at(2, first);
  const auto refusal = [&](server::OpenOptions open) {
    return refusal_of(files, {.open = std::move(open)});
  };
  EXPECT_THAT(refusal({.seed_given = true}), HasSubstr("--seed 1 conflicts"));
  EXPECT_THAT(refusal({.tick_rate_given = true}), HasSubstr("--tick-rate 60 conflicts"));
  EXPECT_THAT(refusal({.simulation = {.overrides = {"count=8"}}}), HasSubstr("has count=9"));
  EXPECT_THAT(refusal({.scene = "other"}), HasSubstr("of the scene 'bank', and not of 'other'"));
  first.open.seed_given = first.open.tick_rate_given = true;
  for (const BankOptions& agreeing : {first, BankOptions{}}) {
    MemoryDisk disk(files);
    EXPECT_EQ(KeptBank(disk.open(), agreeing).simulation().world().settings().seed, 7U);
  }
}

class SceneOnDisk : public testing::Test {
 protected:
  SceneOnDisk() {
    static_cast<void>(scratch.write("map.bin", "roads"));
    static_cast<void>(scratch.write("room.toml", "entities.chair = { Receipt = { amount = 5 } }"));
    options.open.scene = scratch.write("hall.toml", R"(modules = ["bank"]
assets.map = "map.bin"
scenes.room = { file = "room.toml", load = false })");
    MemoryDisk disk;
    KeptBank(disk.open(), options).recorder().close();
    files = disk.files();
  }

  int amount_in_room() {
    MemoryDisk disk(files);
    KeptBank bank(disk.open(), options);
    World& world = bank.simulation().world();
    world.add<RequestLoad>(Query<With<SubScene>>(world));
    bank.simulation().tick();
    return world.get<bank::Receipt>(Query<With<bank::Receipt>>(world)).at(0).amount;
  }

  Scratch scratch;
  BankOptions options;
  Files files;
};

TEST_F(SceneOnDisk, ItsFilesAreNotNeededAgain) {
  std::filesystem::remove(scratch.path("hall.toml"));
  std::filesystem::remove(scratch.path("room.toml"));
  options.open.scene.clear();
  EXPECT_EQ(amount_in_room(), 5);
}

TEST_F(SceneOnDisk, AnEditedSubSceneIsTakenOnlyOnRequest) {
  static_cast<void>(scratch.write("room.toml", "entities.chair = { Receipt = { amount = 6 } }"));
  EXPECT_THAT(refusal_of(files, options), HasSubstr("differs from the one that the world was"));
  options.open.replace_scene = true;
  EXPECT_EQ(amount_in_room(), 6);
  static_cast<void>(scratch.write("hall.toml", R"(modules = ["bank"])"));
  EXPECT_THAT(refusal_of(files, options), HasSubstr("cannot add, remove or reorder sub-scenes"));
}

TEST_F(SceneOnDisk, AChangedAssetIsTakenOnlyOnRequest) {
  static_cast<void>(scratch.write("map.bin", "rails"));
  EXPECT_THAT(refusal_of(files, options), HasSubstr("the asset 'map' is not the one"));
  options.open.replace_scene = true;
  EXPECT_EQ(amount_in_room(), 5);
}

TEST_F(SceneOnDisk, ASaveInWhichSubScenesSharedTheFirstAssetOfANameKeepsThat) {
  for (const std::string name : {"a", "b"}) {
    static_cast<void>(scratch.write(name + ".bin", name));
    static_cast<void>(scratch.write(name + ".toml", "assets.level = '" + name + ".bin'"));
  }
  options.open.scene =
      scratch.write("two.toml", "modules = []\nscenes = { a.file = 'a.toml', b.file = 'b.toml' }");
  const auto assets_in = [&](const server::Checkpoint& checkpoint) {
    MemoryDisk disk(Files{{"00000001-0.checkpoint", server::encode_checkpoint(checkpoint)}});
    static_cast<void>(KeptBank(disk.open(), options));
    return KeptBank(disk.open(), options).simulation().assets().size();
  };
  server::Checkpoint checkpoint =
      server::decode_checkpoint(bank_killed_at(0, options).at("00000001-0.checkpoint"));
  EXPECT_EQ(assets_in(checkpoint), 2U);
  // The first release wrote just this.
  checkpoint.setup.assets.pop_back();
  EXPECT_EQ(assets_in(checkpoint), 1U);
  options.open.replace_scene = true;
  EXPECT_EQ(assets_in(checkpoint), 2U);
}

namespace second {

struct Pay {
  FixedString<20> note;
  double amount = 0;
  int tip = 2;
};
ORRERY_STRUCT(Pay, field(note), field(amount), field(tip));

struct Slip {
  double total = 0;
};
ORRERY_COMPONENT(Slip, field(total));

void install(Module& module) {
  module.use(sensitive::install);
  module.components<Slip>();
  accept_join<bank::Customer>(module);
  accept_command<[](const Pay& order, Data, World& world) {
    world.create(Slip{order.note.view() == "for lunch" ? order.amount + order.tip : 1000});
  }>(module);
  migrate<[](const bank::Receipt& old) { return Slip{static_cast<double>(old.amount)}; }>(module);
}

}  // namespace second

TEST_F(SceneOnDisk, OneThatNamesWhatIsGoneSaysHowToReplaceIt) {
  options.application = bank::application("2", second::install);
  EXPECT_THAT(refusal_of(files, options),
              testing::AllOf(HasSubstr("Receipt"), HasSubstr("--replace-scene takes another")));
}

TEST(OtherLogic, ItReplaysAJournalOnlyOnRequestAndACleanStopLeavesNone) {
  BankOptions options{.application = bank::application("2")};
  EXPECT_EQ(resumed_tick(bank_stopped_at(8), options), 8U);
  EXPECT_THAT(refusal_of(bank_killed_at(8), options),
              HasSubstr("written by bank 1, and this is bank 2"));
  options.open.force_replay = true;
  EXPECT_EQ(resumed_tick(bank_killed_at(8), options), 8U);
}

TEST(OtherLogic, SavedComponentsAreMigratedAndJournalledCommandsAreMatchedByName) {
  BankOptions options{.application = bank::application("1", second::install)};
  const Files files = bank_killed_at(8);
  EXPECT_THAT(refusal_of(files, options), HasSubstr("Lean is no longer a component"));
  options.open.drops = {"Lean"};
  EXPECT_THAT(refusal_of(files, options), HasSubstr("because the components have changed"));
  options.open.force_replay = true;
  MemoryDisk disk(files);
  KeptBank(disk.open(), options).recorder().flush();

  options.open = {};
  KeptBank bank(disk.open(), options);
  World& world = bank.simulation().world();
  std::vector<double> totals;
  Query<const second::Slip>(world).each([&](const auto& slip) { totals.push_back(slip.total); });
  EXPECT_THAT(totals, testing::UnorderedElementsAre(-1, -2, -3, -4, -5, -6 + 2, -7 + 2));
}

TEST(OtherLogic, AChangeThatNobodyDeclaredIsCaughtAtTheFirstRecordedHash) {
  const auto install = [](Module& module) {
    bank::install(module);
    module.find("follow blocks").enabled(false);
  };
  EXPECT_THAT(refusal_of(bank_killed_at(5), {.application = bank::application("1", install)}),
              HasSubstr("first differs from the recording at tick 3:"));
}

TEST(Replayer, ItRebuildsEveryRetainedTickOnOtherThreadsAndAcrossRestarts) {
  MemoryDisk disk(bank_killed_at(8));
  KeptBank(disk.open()).run_to(20);
  const auto files = disk.open();
  const Application application = bank::application();
  const server::OpenOptions options{.simulation = {.threads = 3}};
  server::Log log;
  server::Replayer replayer(*files, application, options, log);
  ASSERT_EQ(replayer.last_tick(), 20U);
  for (std::uint64_t from = replayer.first_tick(); from <= 20; from += 3) {
    for (replayer.load(from); replayer.tick() < 20;) {
      ASSERT_EQ(replayer.simulation().world().hash(), bank_hash_at(replayer.tick()));
      ASSERT_TRUE(replayer.step());
    }
    EXPECT_FALSE(replayer.step());
  }
}

}  // namespace
}  // namespace orrery::test
