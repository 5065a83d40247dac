// Secrets: what a client may not see never reaches its socket.
#include <orrery/ecs/query.hpp>

#include "server/replication/replication_fixture.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr Teams red = 1;
constexpr Teams blue = 2;

class Audiences : public ReplicationFixture {
 protected:
  Entity ruby = world.create(Seat{red});
  Entity rory = world.create(Seat{red});
  Entity bill = world.create(Seat{blue});
};

TEST_F(Audiences, AnotherTeamsOrOwnersBytesAreNowhereInTheRawStream) {
  constexpr std::int64_t hidden_code = 0x1111'2222'3333'4400;
  constexpr std::int64_t team_code = 0x5555'6666'7777'0800;
  constexpr std::int64_t owner_code = 0x0123'4567'0abc'de00;
  const Entity spy = world.create(at(1), Audience{red}, Link{std::bit_cast<Entity>(hidden_code)});
  const Entity unit = world.create(at(2), Owner{ruby, red}, Plans{team_code}, Purse{owner_code});
  for (const Entity seat : {ruby, rory, bill, Entity{}}) {
    connect(seat, {protocol::Encoding::plain});
  }
  for (int round = 0; round < 30; ++round) {
    step();
    world.set(unit, at(static_cast<float>(round * 5)));
    world.set(unit, Purse{owner_code + round});
  }

  const auto secrets_of = [&](const Viewer& viewer) {
    std::string found;
    for (const auto& [letter, code] :
         {std::pair('h', hidden_code), {'t', team_code}, {'o', owner_code}}) {
      const auto bytes = std::bit_cast<std::array<std::byte, 8>>(code);
      if (!std::ranges::search(viewer.received, std::span(bytes).subspan(1)).empty()) {
        found += letter;
      }
    }
    return found + (viewer.sees(spy) ? "+" : "");
  };
  EXPECT_EQ(secrets_of(viewers[0]), "hto+");
  EXPECT_EQ(secrets_of(viewers[1]), "ht+");
  EXPECT_EQ(secrets_of(viewers[2]), "");
  EXPECT_EQ(secrets_of(viewers[3]), "");
  EXPECT_TRUE(viewers[3].sees(unit));
}

// Packed bytes cannot be searched for a value, but they can be shown not to depend on it.
TEST_F(Audiences, NoChangeToASecretSendsAnOutsiderAnyBlock) {
  const Entity spy = world.create(at(1), Audience{red});
  const Entity unit = world.create(at(2), Owner{ruby, red}, Plans{}, Purse{});
  const Entity far_parent = world.create(at(5000));
  Viewer& rival = join_at(bill, {.views = {square(0, 0, 500)}});
  Viewer& spectator = join({.views = {square(0, 0, 500)}});
  const Viewer& owner = join_at(ruby);
  for (int round = 1; round < 20; ++round) {
    world.set(spy, at(static_cast<float>(round * 7)));
    world.set(unit, Plans{round});
    world.set(unit, Purse{round});
    world.create(at(-4990), Audience{red}, Parent{far_parent});
    step();
  }
  EXPECT_THAT(rival.take_blocks(), IsEmpty());
  EXPECT_THAT(spectator.take_blocks(), IsEmpty());
  EXPECT_EQ(owner.number(unit, "Purse", "coins"), 19);
}

TEST_F(Audiences, HidingArrivesAsLeftAndIsNotNoticedByThoseWhoStillSee) {
  const Entity unit = world.create(at(1), Audience{red | blue});
  Viewer& ally = join_at(ruby);
  Viewer& rival = join_at(bill);
  Query<Audience>(world).each([](Audience& audience) { audience.teams = red; });
  step();
  EXPECT_THAT(rival.take_events(), ElementsAre("left"));
  EXPECT_THAT(ally.take_events(), IsEmpty());
  world.destroy(unit);
  step();
  EXPECT_THAT(rival.take_events(), IsEmpty());
  EXPECT_THAT(ally.take_events(), ElementsAre("destroyed"));
}

TEST_F(Audiences, AnEntityForNoTeamIsSeenByItsOwnerAlone) {
  const Entity diary = world.create(Count{}, Audience{}, Owner{rory, red});
  EXPECT_TRUE(join_at(rory).sees(diary));
  EXPECT_FALSE(join_at(ruby).sees(diary));
}

TEST_F(Audiences, ATeamsComponentOnAnEntityThatTheTeamCannotSeeStaysHidden) {
  const Entity unit = world.create(at(1), Audience{blue}, Owner{{}, red}, Plans{1});
  Viewer& viewer = join_at(ruby);
  world.set(unit, Plans{2});
  step();
  EXPECT_THAT(viewer.take_blocks(), IsEmpty());
}

TEST_F(Audiences, DescendantsHideWithTheirAncestorUnlessTheyHaveAnAudienceOfTheirOwn) {
  const Entity tank = world.create(at(1));
  const Entity turret = world.create(at(0), Parent{tank});
  const Entity barrel = world.create(at(0), Parent{turret});
  const Entity flag = world.create(at(0), Parent{turret}, Audience{blue});
  const Viewer& rival = join_at(bill);
  world.add(tank, Audience{red});
  step();
  EXPECT_FALSE(rival.sees(tank) || rival.sees(turret) || rival.sees(barrel));
  EXPECT_TRUE(rival.sees(flag));
  world.remove<Audience>(tank);
  step();
  EXPECT_TRUE(rival.sees(barrel));
}

TEST_F(Audiences, AViewCannotFollowAnEntityThatItsClientMayNotSee) {
  const Entity spy = world.create(at(500), Audience{red});
  const Entity landmark = world.create(at(500));
  const protocol::View view{.width = 10, .depth = 10, .follow = spy.id()};
  EXPECT_TRUE(join_at(ruby, {.views = {view}}).sees(landmark));
  EXPECT_FALSE(join_at(bill, {.views = {view}}).sees(landmark));
}

TEST_F(Audiences, ChangingTeamOrOwnerChangesWhatAClientHasAtOnce) {
  const Entity spy = world.create(at(1), Audience{red});
  const Entity unit = world.create(at(1), Owner{rory}, Purse{5});
  Viewer& viewer = join_at(rory);
  world.set(rory, Seat{blue});
  world.set(unit, Owner{bill});
  step();
  EXPECT_THAT(viewer.take_events(), testing::UnorderedElementsAre("left", "changed Purse"));
  EXPECT_FALSE(viewer.sees(spy) || viewer.number(unit, "Purse", "coins"));
}

TEST_F(Audiences, AClientWhoseSeatIsDestroyedLosesItsSecretsAndGainsNoSpectatorsSecrets) {
  world.create(Spectators{}, Seat{blue});
  const Entity own = world.create(at(1), Audience{red});
  const Entity other = world.create(at(1), Audience{blue});
  const Viewer& viewer = join_at(ruby);
  EXPECT_TRUE(viewer.sees(own) && join().sees(other));
  world.destroy(ruby);
  step();
  EXPECT_FALSE(viewer.sees(own) || viewer.sees(other));
}

}  // namespace
}  // namespace orrery::test
