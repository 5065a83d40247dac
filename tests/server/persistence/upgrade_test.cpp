#include "persistence/upgrade.hpp"

#include <orrery/ecs/detail/world_copy.hpp>
#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/schedule.hpp>

#include "support/throws.hpp"

namespace orrery::test {
namespace {

namespace guide {
#include "migration_guide.inc"
}  // namespace guide

namespace first {
enum class Kind : std::uint8_t { cat, dog, eel };
ORRERY_ENUM(Kind, cat, dog, eel);
struct Pet {
  std::int16_t age = 0;
  float weight = 0;
  FixedString<4> name{};
  Kind kind = Kind::cat;
};
ORRERY_COMPONENT(Pet, enableable, field(age), field(weight), field(name), field(kind));
struct Health {
  float hp = 0;
};
ORRERY_COMPONENT(Health, field(hp));
struct Loan {};
ORRERY_COMPONENT(Loan, cleanup);
}  // namespace first

namespace grown {
enum class Kind : std::int16_t { eel = -400, bee, cat };
ORRERY_ENUM(Kind, eel, bee, cat);
struct Pet {
  Kind kind = Kind::bee;
  FixedString<9> name{"nameless"};
  int legs = 4;
  double weight = 0;
  std::int64_t age = 0;
};
ORRERY_COMPONENT(Pet, enableable, field(kind), field(name), field(legs), field(weight), field(age));
struct Health {
  float hp = 0;
  int armour = 7;
};
ORRERY_COMPONENT(Health, shared, field(hp), field(armour));
}  // namespace grown

namespace shrunk {
struct Pet {
  std::int8_t age = 3;
  float weight = 0;
};
ORRERY_COMPONENT(Pet, field(age), field(weight));
}  // namespace shrunk

namespace renamed {
struct Health {
  int points = 0;
  int armour = 0;
};
ORRERY_STRUCT(Health, field(points), field(armour));
struct Life {
  int total = 0;
};
ORRERY_COMPONENT(Life, field(total));

Health in_points(const grown::Health& old) { return {static_cast<int>(old.hp * 100), old.armour}; }
Life as_life(const Health& old) { return {old.points + old.armour}; }
}  // namespace renamed

class Upgrade : public testing::Test {
 protected:
  template <class... Now>
  bool reopen(const std::vector<std::string>& drops = {}) {
    detail::WorldCopy copy;
    copy.take(before);
    detail::SavedWorld saved = copy.save();
    (after.storage().registry().id_of(component_type<Now>), ...);
    server::Losses losses(drops);
    const bool changed = server::upgrade(saved, after.storage().registry(),
                                         module.contents().attached<detail::Migration>(), losses);
    dropped = losses.settle();
    detail::validate(saved);
    detail::restore(after, saved);
    return changed;
  }

  World before;
  World after;
  Module module;
  std::vector<std::string> dropped;
};

TEST_F(Upgrade, FieldsAndEnumeratorsGoByNameNumbersWidenAndNewFieldsTakeTheirDefaults) {
  const Entity eel = before.create(first::Pet{-300, 1.5F, "Anna", first::Kind::eel});
  before.set_enabled<first::Pet>(eel, false);
  EXPECT_TRUE(reopen<grown::Pet>());
  const auto& pet = after.get<grown::Pet>(eel);
  EXPECT_EQ(pet.age, -300);
  EXPECT_EQ(pet.weight, 1.5);
  EXPECT_EQ(pet.name.view(), "Anna");
  EXPECT_EQ(pet.kind, grown::Kind::eel);
  EXPECT_EQ(pet.legs, 4);
  EXPECT_FALSE(after.enabled<grown::Pet>(eel));
}

TEST_F(Upgrade, AComponentThatNoEntityHasMayComeOrGo) {
  before.destroy(before.create(first::Pet{}));
  before.create(first::Health{2});
  EXPECT_FALSE((reopen<first::Health, renamed::Life>()));
  EXPECT_EQ(after.hash(), before.hash());
}

TEST_F(Upgrade, EverythingThatWouldBeLostIsRefusedByName) {
  before.create(first::Pet{}, first::Health{});
  const std::string message = message_of([&] { reopen<shrunk::Pet>(); });
  for (const char* part : {"Health is no longer a component", "Pet.age now has a type that cannot",
                           "Pet.name is no longer a field", "--drop"}) {
    EXPECT_THAT(message, testing::HasSubstr(part));
  }
  EXPECT_THROWS(reopen<shrunk::Pet>({"Health", "Pet.age", "Pet.name"}), "lost: Pet.kind is");
}

TEST_F(Upgrade, DroppingLosesOnlyWhatHasNoPlace) {
  const Entity both = before.create(first::Pet{.age = 9, .weight = 2}, first::Health{});
  const Entity one = before.create(first::Pet{.weight = 5});
  reopen<shrunk::Pet>({"Health", "Pet", "Position"});
  EXPECT_EQ(after.get<shrunk::Pet>(both).age, 3);
  EXPECT_EQ(after.get<shrunk::Pet>(both).weight, 2);
  EXPECT_EQ(after.get<shrunk::Pet>(one).weight, 5);
  EXPECT_THAT(dropped, testing::Contains("dropped Health, which is no longer a component"));
}

TEST_F(Upgrade, AnEnumeratorThatIsInUseCannotSilentlyGo) {
  const Entity dog = before.create(first::Pet{.kind = first::Kind::dog});
  EXPECT_THROWS(reopen<grown::Pet>(), "Pet.kind.dog is no longer an enumerator");
  reopen<grown::Pet>({"Pet.kind"});
  EXPECT_EQ(after.get<grown::Pet>(dog).kind, grown::Kind::bee);
}

TEST_F(Upgrade, AComponentThatIsSwitchedOffMustStayEnableable) {
  before.set_enabled<first::Pet>(before.create(first::Pet{}), false);
  EXPECT_THROWS(reopen<shrunk::Pet>(), "Pet is switched off on some entities");
}

TEST_F(Upgrade, AComponentMayBecomeShared) {
  std::vector<Entity> entities;
  for (const float hp : {1.0F, 2.0F, 1.0F}) {
    entities.push_back(before.create(first::Health{hp}));
  }
  reopen<grown::Health>();
  EXPECT_EQ(after.get<grown::Health>(entities[1]).hp, 2);
  EXPECT_EQ(&after.get<grown::Health>(entities[0]), &after.get<grown::Health>(entities[2]));
}

TEST_F(Upgrade, ADestroyedEntityGoesWithItsLastCleanupComponent) {
  const Entity entity = before.create(first::Loan{});
  before.destroy(entity);
  reopen({"Loan"});
  EXPECT_FALSE(after.alive(entity));
}

TEST_F(Upgrade, MigrationsChainAndReachWaitingCommandsAndWhatReactiveSystemsSaw) {
  const Entity entity = before.create(first::Health{0.5F});
  JobPool pool(1);
  Module old;
  old.system<[](Changes<first::Health>, Commands late) { late.create(first::Health{2}); }>("watch")
      .in("Presentation");
  Schedule(before, pool, old).tick();

  migrate<renamed::as_life>(module);
  migrate<renamed::in_points>(module);
  EXPECT_TRUE(reopen<renamed::Life>());
  EXPECT_EQ(after.get<renamed::Life>(entity).total, 57);

  module.system<[](Changes<renamed::Life> changes, Commands commands) {
    for (const auto& list : {changes.added, changes.changed}) {
      for (const Entity own : list) {
        commands.add<Position>(own);
      }
    }
  }>("watch");
  Schedule(after, pool, module).tick();
  EXPECT_FALSE(after.has<Position>(entity));
  std::vector<int> noticed;
  Query<const renamed::Life, With<Position>>(after).each(
      [&](const renamed::Life& life) { noticed.push_back(life.total); });
  EXPECT_EQ(noticed, std::vector{207});
}

TEST_F(Upgrade, TheMigrationInTheManualWorks) {
  const Entity entity = before.create(first::Health{0.25F});
  guide::install(module);
  reopen<guide::Life>();
  EXPECT_EQ(after.get<guide::Life>(entity).points, 25);
}

TEST_F(Upgrade, AMigrationThatWouldRunAtEveryStartIsRefused) {
  migrate<[](const first::Health& old) { return first::Health{old.hp * 2}; }>(module);
  EXPECT_THROWS(reopen<first::Health>(), "would run at every start");
}

}  // namespace
}  // namespace orrery::test
