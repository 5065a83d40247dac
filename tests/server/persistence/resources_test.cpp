// Resources and delayed commands in data directories: after a kill, and across upgrades.
#include <filesystem>

#include <orrery/ecs/resource.hpp>

#include "server/persistence/kept_bank.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

// The fixture was recorded with these, so they must not change.
struct Vault {
  static constexpr std::string_view resource = "vault";
  static constexpr unsigned version = 1;
  void save(ByteWriter& out) const { out.write(deposits); }
  void load(ByteReader& in, unsigned /*version*/) { in.read(deposits); }

  std::vector<int> deposits;
};

struct Interest {
  std::int16_t amount = 0;
};
ORRERY_COMPONENT(Interest, field(amount));

void deposit(const bank::Pay& order, Data /*data*/, Resource<Vault> vault, Commands commands) {
  vault->deposits.push_back(order.amount);
  commands.after(0.5F).create(Interest{static_cast<std::int16_t>(-order.amount)});
}

void install_customers(Module& module) {
  module.use(sensitive::install);
  accept_join<bank::Customer>(module);
  accept_input<bank::Lean>(module);
}

void install_vault(Module& module) {
  module.use(install_customers);
  module.components<Interest>();
  module.system<[](Commands commands) { commands.after(1).create(Interest{1000}); }>("bonus")
      .in("Presentation")
      .every(12);
  accept_command<deposit>(module);
}

namespace later {

struct Vault {
  static constexpr std::string_view resource = "vault";
  static constexpr unsigned version = 2;
  void save(ByteWriter& out) const { out.write(total); }
  void load(ByteReader& in, unsigned saved_version) {
    std::vector<int> deposits;
    saved_version == 1 ? in.read(deposits) : in.read(total);
    for (const int amount : deposits) {
      total += amount;
    }
  }

  int total = 0;
};

struct Interest {
  int years = 7;
  std::int64_t amount = 0;
};
ORRERY_COMPONENT(Interest, field(years), field(amount));

void install(Module& module) {
  module.use(install_customers);
  module.components<Interest>();
  module.system<[](Resource<const Vault>) {}>("bonus");
}

}  // namespace later

BankOptions vault_with(void (*logic)(Module&) = install_vault, server::OpenOptions open = {}) {
  return {.application = bank::application("1", logic), .open = std::move(open)};
}

MemoryDisk::Files vault_stopped_at(std::uint64_t tick) {
  MemoryDisk disk;
  KeptBank bank(disk.open(), vault_with());
  bank.run_to(tick);
  bank.recorder().close();
  return disk.files();
}

template <class Paid>
std::int64_t interest_by(std::uint64_t tick, KeptBank& bank) {
  while (bank.tick() < tick) {
    bank.simulation().tick();
  }
  std::int64_t total = 0;
  Query<const Paid>(bank.simulation().world()).each([&](const Paid& own) { total += own.amount; });
  return total;
}

TEST(SavedResources, AWorldThatIsKilledGoesOnAsOneThatIsNot) {
  MemoryDisk whole;
  KeptBank steady(whole.open(), vault_with());
  steady.run_to(50);
  MemoryDisk disk(bank_killed_at(16, vault_with()));
  KeptBank resumed(disk.open(), vault_with());
  resumed.run_to(50);
  EXPECT_EQ(resumed.simulation().world().hash(), steady.simulation().world().hash());
  EXPECT_EQ(Resource<Vault>(resumed.simulation().world())->deposits.size(), 49U);
  EXPECT_EQ(interest_by<Interest>(50, resumed), 20 * 21 / 2);
}

TEST(SavedResources, AnUpgradeReadsTheOldVersionAndConvertsWhatIsDelayedButNoDowngradeDoes) {
  MemoryDisk disk(vault_stopped_at(12));
  {
    KeptBank bank(disk.open(), vault_with(later::install));
    EXPECT_EQ(Resource<later::Vault>(bank.simulation().world())->total, -(11 * 12 / 2));
    EXPECT_EQ(interest_by<later::Interest>(73, bank), 1000 + (11 * 12 / 2));
  }
  EXPECT_THROWS(KeptBank(disk.open(), vault_with(install_vault, {.drops = {"Interest"}})),
                "resource 'vault' cannot be loaded: it was saved in version 2");
}

TEST(SavedResources, OneThatIsGoneIsRefusedUnlessItIsDropped) {
  MemoryDisk disk(vault_stopped_at(12));
  EXPECT_THROWS(KeptBank(disk.open(), vault_with(install_customers)),
                "Interest is no longer a component; vault is no longer a resource");
  KeptBank bank(disk.open(), vault_with(install_customers, {.drops = {"vault", "Interest"}}));
  while (bank.tick() < 80) {
    bank.simulation().tick();
  }
  EXPECT_TRUE(bank.simulation().world().resources().slots().empty());
}

TEST(SavedResources, ANewOneStartsEmptyAndAJournalFromBeforeItIsNotReplayed) {
  constexpr auto with_vault = [](Module& module) {
    module.use(bank::install);
    accept_service_command<deposit>(module);
  };
  MemoryDisk killed(bank_killed_at(16));
  EXPECT_THROWS(KeptBank(killed.open(), vault_with(with_vault)), "the resources have changed");
  MemoryDisk stopped(bank_stopped_at(16));
  KeptBank bank(stopped.open(), vault_with(with_vault));
  EXPECT_TRUE(Resource<Vault>(bank.simulation().world())->deposits.empty());
}

constexpr const char* vault_fixture = ORRERY_FIXTURES "/format-2-vault";
constexpr std::array vault_files{"00000003-12.checkpoint", "00000003-12.journal"};

TEST(SavedResources, DISABLED_RecordTheFixture) {
  ASSERT_FALSE(std::filesystem::exists(vault_fixture));
  const MemoryDisk::Files files = bank_killed_at(17, vault_with());
  const auto folder = server::hold_directory(vault_fixture);
  for (const char* name : vault_files) {
    folder->create(name)->append(files.at(name));
  }
}

TEST(SavedResources, TheFirstFormatToHaveThemOpensWholeAndReplaysToItsHashes) {
  MemoryDisk::Files files;
  for (const char* name : vault_files) {
    files[name] = server::look_at_directory(vault_fixture)->read(name);
  }
  MemoryDisk disk(files);
  KeptBank bank(disk.open(), vault_with());
  EXPECT_EQ(Resource<Vault>(bank.simulation().world())->deposits.size(), 16U);
  EXPECT_EQ(interest_by<Interest>(72, bank), 16 * 17 / 2);
  EXPECT_EQ(interest_by<Interest>(73, bank), 1000 + (16 * 17 / 2));
}

}  // namespace
}  // namespace orrery::test
