// What a rewound query finds, in a world with no network.
#include <cmath>
#include <map>

#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/ecs/teleport.hpp>
#include <orrery/physics/rewind.hpp>
#include <orrery/server/test_world.hpp>

#include "physics/sandbox.hpp"
#include "rewind/range.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

class Rewinding : public testing::Test {
 protected:
  Rewinding() { game.tick(60); }

  World& world() { return game.world(); }
  double now() { return static_cast<double>(world().time().tick); }

  Entity target_at(float x) { return world().create(Position{{x, 0, 10}}, ball(), Rewindable{}); }
  /// One tick later, it is there.
  void move(Entity entity, float x) {
    world().set(entity, Position{{x, 0, 10}});
    game.tick();
  }

  template <class Queries = CollisionWorld>
  auto seen_at(double tick) {
    game.input_drawing(ann, tick, range::Aim{});
    return Rewind<Queries>(world()).as_seen_by(ann);
  }
  Entity shoot(double tick, float x) {
    return seen_at(tick).raycast({{x, 0, 0}, {0, 0, 1}}, 100).entity;
  }
  std::optional<Vec3> place_at(double tick, Entity entity) {
    for (const auto& found : seen_at<Nearby<>>(tick).within({}, 1e4F)) {
      if (found.entity == entity) {
        return found.position;
      }
    }
    return std::nullopt;
  }

  std::size_t history_bytes() {
    for (const auto& slot : world().resources().slots()) {
      if (slot.type->name == "rewind") {
        return detail::Resources::save(slot).size();
      }
    }
    throw Error("there is no history");
  }

  TestWorld game{range::application(), {.scene = "empty", .threads = 2}};
  Entity ann = game.join(range::Marksman{});
};

TEST_F(Rewinding, EveryQueryFindsAColliderWhereItWasBetweenTwoTicks) {
  const Entity target = target_at(0);
  game.tick();
  const double start = now();
  for (const float x : {2.F, 4.F, 6.F}) {
    move(target, x);
  }
  const CollisionWorld then = seen_at(start + 0.25);
  EXPECT_THAT(then.raycast({{0.5F, 0, 0}, {0, 0, 1}}, 100).point,
              IsNear(Vec3{0.5F, 0, 9.5F}, 1e-4F));
  EXPECT_FALSE(then.raycast({{6, 0, 0}, {0, 0, 1}}, 100));
  EXPECT_FALSE(then.raycast({{0.5F, 0, 0}, {0, 0, 1}}, 9));
  EXPECT_FALSE(then.raycast({{0.5F, 0, 0}, {0, 0, 1}}, 100, {.mask = 2}));
  EXPECT_FALSE(then.raycast({{0.5F, 0, 0}, {0, 0, 1}}, 100, {.ignore = target}));
  EXPECT_NEAR(then.sweep({ball(1), {0.5F, 0, 0}}, {0, 0, 1}, 100).distance, 8.5, 1e-2);
  EXPECT_NEAR(then.closest({-3, 0, 10}, 100).distance, 3, 1e-3);
  EXPECT_THAT(then.overlap({ball(0.1F), {0.5F, 0, 10}}), testing::ElementsAre(target));
  EXPECT_THAT(then.overlap({ball(0.1F), {6, 0, 10}}), testing::IsEmpty());
  EXPECT_THAT(then.centre_of_mass(target), IsNear(Vec3{0.5F, 0, 10}, 1e-5F));
  EXPECT_EQ(CollisionWorld(world()).raycast({{6, 0, 0}, {0, 0, 1}}, 100).entity, target);
}

TEST_F(Rewinding, WhatIsNotRewindableIsWhereItIsAndGivesCover) {
  const Entity target = target_at(0);
  game.tick(5);
  const Entity wall = world().create(Position{{0.9F, 0, 5}}, box({1.6F, 2, 1}));
  EXPECT_EQ(shoot(now() - 2, 0.2F), wall);
  EXPECT_EQ(shoot(now() - 2, 0), target);
}

TEST_F(Rewinding, ATriggerIsFoundOnlyByAQueryThatAsksForTriggers) {
  const Entity zone = world().create(Position{}, Collider{.trigger = true}, Rewindable{});
  game.tick(5);
  EXPECT_FALSE(seen_at(now() - 2).closest(Vec3{}, 5));
  EXPECT_EQ(seen_at(now() - 2).closest(Vec3{}, 5, {.triggers = true}).entity, zone);
}

TEST_F(Rewinding, AJumpIsNotBlended) {
  const Entity target = target_at(0);
  game.tick();
  const double start = now();
  world().add(target, Teleport{world().time().tick + 1});
  move(target, 1);
  move(target, 50);
  move(target, 51);
  EXPECT_EQ(place_at(start + 0.99, target), (Vec3{0, 0, 10})) << "it has a Teleport";
  EXPECT_EQ(place_at(start + 1.5, target), (Vec3{1, 0, 10})) << "it is too fast";
  EXPECT_EQ(place_at(start + 2.5, target), (Vec3{50.5F, 0, 10}));
}

TEST_F(Rewinding, APlaceThatIsNotFiniteIsNeitherFoundNorBlended) {
  const Entity target = target_at(0);
  game.tick();
  const double start = now();
  move(target, std::nanf(""));
  move(target, 1);
  EXPECT_EQ(shoot(start + 0.5, 0), target);
  EXPECT_FALSE(seen_at(start + 1.5).closest(Vec3{}, 1e4F));
  EXPECT_EQ(shoot(start + 2, 1), target);
}

TEST_F(Rewinding, WhatWasBornSinceIsNotFoundThoughItHasTheIndexOfOneThatDied) {
  const Entity old = target_at(0);
  game.tick(5);
  const double start = now();
  world().destroy(old);
  EXPECT_FALSE(shoot(start - 1, 0)) << "the dead stop no shot";
  const Entity young = target_at(0);
  ASSERT_EQ(young.index(), old.index());
  EXPECT_FALSE(shoot(start, 0));
  game.tick(2);
  EXPECT_FALSE(shoot(start + 0.99, 0));
  EXPECT_FALSE(place_at(start + 0.99, young));
  EXPECT_EQ(shoot(start + 1, 0), young);
}

TEST_F(Rewinding, AShotAtTheLastLifeMissesOneThatHasRespawned) {
  const Entity target = target_at(0);
  game.tick(5);
  world().set(target, Rewindable{world().time().tick + 1});
  EXPECT_FALSE(shoot(now() - 1, 0));
  move(target, 20);
  EXPECT_FALSE(shoot(now() - 1, 0));
  EXPECT_EQ(shoot(now(), 20), target);
}

TEST_F(Rewinding, AViewerNeverFindsItselfAndHasTheDelayOfItsOwner) {
  const Entity target = target_at(0);
  const Entity avatar = world().create(Position{{0, 0, 2}}, ball(), Rewindable{}, Owner{ann});
  world().create(Position{{0, 0, 1}}, ball(), Parent{avatar});
  const Entity monster = world().create(Position{{9, 0, 0}});
  game.tick(5);
  move(target, 9);
  game.input_drawing(ann, now() - 2.5, range::Aim{});
  const Rewind<CollisionWorld> rewind(world());
  EXPECT_EQ(rewind.tick_seen_by(avatar), now() - 2.5);
  EXPECT_EQ(rewind.as_seen_by(avatar).raycast({{}, {0, 0, 1}}, 100).entity, target);
  EXPECT_EQ(rewind.as_seen_by(monster).raycast({{9, 0, 0}, {0, 0, 1}}, 100).entity, target);
}

TEST_F(Rewinding, AHitBoxSwingsWithItsParentAndJumpsWithIt) {
  const Entity body = world().create(Position{}, Rotation{}, Scale{2, 2, 2}, Rewindable{});
  const Entity hand = world().create(Position{{1, 0, 0}}, box({1, 0.1F, 0.1F}), Parent{body});
  game.tick();
  const double start = now();
  world().set(body, Rotation{about_z(90)});
  game.tick();
  world().set(body, Position{{0, 0, 1}});
  world().add(body, Teleport{world().time().tick + 1});
  game.tick();
  const Vec3 way = normalize(Vec3{1, 1, 0});
  EXPECT_THAT(place_at(start + 0.5, hand), testing::Optional(IsNear(way * 2, 1e-4F)));
  EXPECT_NEAR(seen_at(start + 0.5).raycast({way * 5, -way}, 100).distance, 2, 1e-3);
  EXPECT_THAT(place_at(start + 1.5, hand), testing::Optional(IsNear(Vec3{0, 2, 0}, 1e-4F)));
}

TEST_F(Rewinding, ARiderIsWhereItsMountHadItEvenAfterThatHasGone) {
  const Entity mount = world().create(Position{{0, 0, 10}});
  const Entity rider = world().create(Position{{0, 1, 0}}, Parent{mount}, Rewindable{});
  game.tick();
  const double start = now();
  move(mount, 1);
  world().destroy(mount);
  game.tick(2);
  EXPECT_THAT(place_at(start + 0.5, rider), testing::Optional(IsNear(Vec3{0.5F, 1, 10}, 1e-5F)));
}

TEST_F(Rewinding, NobodyIsRewoundPastTheLimitWhichIsASetting) {
  const auto furthest = [this] {
    game.input_seeing(ann, 0, range::Aim{});
    return now() + 1 - Rewind<Nearby<>>(world()).tick_seen_by(ann);
  };
  EXPECT_EQ(furthest(), 30);
  EXPECT_EQ(world().get<Player>(ann).seen_tick, 31U);
  const Entity settings = world().create(RewindSettings{.limit_seconds = 1});
  game.tick(60);
  EXPECT_EQ(furthest(), 60);
  world().set(settings, RewindSettings{.limit_seconds = std::nanf("")});
  EXPECT_EQ(furthest(), 30);
  EXPECT_THROWS(game.input_drawing(ann, -1, range::Aim{}), "must be from 0");
}

TEST_F(Rewinding, TheViewOfAPlayerThatSendsNothingMovesOnWithTheWorld) {
  game.input_drawing(ann, now() - 4.25, range::Aim{});
  game.tick(20);
  EXPECT_EQ(Rewind<Nearby<>>(world()).tick_seen_by(ann), now() - 4.25);
}

TEST_F(Rewinding, AHandlerRewindsByTheLatestInputOrToATickThatTheCommandNames) {
  const Entity runner = target_at(0);
  world().add<range::Runner>(runner);
  std::map<double, float> x_at;
  for (int count = 0; count < 50; ++count) {
    game.tick();
    x_at[now()] = world().get<Position>(runner).x;
  }
  EXPECT_EQ(game.send(ann, range::Snipe{x_at[now() - 9], now() - 9}).made, runner);
  EXPECT_FALSE(game.send(ann, range::Snipe{x_at[now()], now() - 9}).made);
  EXPECT_FALSE(game.send(ann, range::Snipe{x_at[now() - 45], now() - 45}).made);
  EXPECT_EQ(game.send(ann, range::Snipe{x_at[now() - 29], -1e300}).made, runner);

  EXPECT_EQ(game.send(ann, range::Point{x_at[now()]}).made, runner);
  game.input_drawing(ann, now() - 6, range::Aim{});
  EXPECT_FALSE(game.send(ann, range::Point{x_at[now()]}).made);
  EXPECT_EQ(game.send(ann, range::Point{x_at[now() - 6]}).made, runner);
}

TEST_F(Rewinding, TheHistoryIsInTheHashInClonesAndInSaves) {
  const Entity target = target_at(0);
  game.tick();
  TestWorld other(range::application(), {.scene = "empty"});
  other.join(range::Marksman{});
  other.tick(60);
  other.world().create(Position{{0, 0, 10}}, ball(), Rewindable{});
  other.tick();
  ASSERT_EQ(other.world().hash(), world().hash());
  move(target, 1);
  move(target, 0);
  other.tick(2);
  const std::uint64_t hash = world().hash();
  EXPECT_NE(other.world().hash(), hash);
  EXPECT_EQ(world().clone().hash(), hash);
  game.restart();
  EXPECT_EQ(world().hash(), hash);
  EXPECT_EQ(shoot(now() - 1, 1), target);
}

TEST_F(Rewinding, TheHistoryGrowsOnlyWithMarkedEntitiesThatMoveAndOnlyUpToTheLimit) {
  const std::size_t empty = history_bytes();
  world().create_many(1000, Position{}, range::Runner{});
  game.tick(5);
  EXPECT_EQ(history_bytes(), empty);
  const Entity target = target_at(0);
  game.tick();
  const std::size_t resting = history_bytes();
  game.tick(100);
  EXPECT_EQ(history_bytes(), resting);
  world().add<range::Runner>(target);
  game.tick(60);
  const std::size_t running = history_bytes();
  EXPECT_GT(running, resting);
  game.tick(200);
  EXPECT_EQ(history_bytes(), running);
  world().destroy(target);
  game.tick(60);
  EXPECT_EQ(history_bytes(), empty);
}

// The model is a copy of the world from back then, which a viewer with no delay searches.
TEST_F(Rewinding, AnswersAreThoseThatTheWorldGaveAtThatTick) {
  Random random(7);
  std::vector<Entity> movers;
  for (int count = 0; count < 60; ++count) {
    const Entity entity = world().create(Position{random_vector(random, 10)}, Rotation{},
                                         count % 3 == 0 ? capsule() : box({2, 1, 0.5F}));
    if (count % 4 != 0) {
      world().add<Rewindable>(movers.emplace_back(entity));
    }
  }
  const auto wander = [&](int ticks) {
    for (; ticks != 0; --ticks) {
      for (const Entity entity : movers) {
        world().set(entity, Position{world().get<Position>(entity) + random_vector(random, 1)});
        world().set(entity, Rotation{random_rotation(random)});
      }
      game.tick();
    }
  };
  wander(5);
  World model = world().clone();
  wander(12);
  const auto rewound = seen_at<Nearby<>>(now() - 12);
  const auto expected = Rewind<Nearby<>>(model).as_seen_by({});
  const auto entities = [](const auto& found) {
    std::vector<Entity> list;
    list.reserve(found.size());
    for (const auto& point : found) {
      list.push_back(point.entity);
    }
    return list;
  };
  int hits = 0;
  for (int count = 0; count < 200; ++count) {
    const Vec3 a = random_vector(random, 10);
    const Vec3 b = random_vector(random, 10);
    EXPECT_EQ(rewound.nearest(a), expected.nearest(a));
    EXPECT_EQ(entities(rewound.nearest(a, 7)), entities(expected.nearest(a, 7)));
    EXPECT_EQ(entities(rewound.within(a, 6)), entities(expected.within(a, 6)));
    EXPECT_EQ(entities(rewound.along(a, b, 3)), entities(expected.along(a, b, 3)));
    const Vec3 high = a + Vec3{9, 9, 9};
    EXPECT_EQ(entities(rewound.in_box(a, high)), entities(expected.in_box(a, high)));
    const Hit hit = seen_at(now() - 12).raycast({a, b - a}, 100);
    EXPECT_EQ(hit.entity, CollisionWorld(model).raycast({a, b - a}, 100).entity);
    EXPECT_EQ(seen_at(now() - 12).closest(a, 100).entity,
              CollisionWorld(model).closest(a, 100).entity);
    hits += hit ? 1 : 0;
  }
  EXPECT_GT(hits, 30);
}

TEST(RewindingInParallel, ThreadsChangeNoShot) {
  const auto hash_with = [](unsigned threads) {
    TestWorld game(range::application(), {.threads = threads});
    std::vector<Entity> players(600);
    std::ranges::generate(players, [&] { return game.join(range::Marksman{}); });
    game.tick(40);
    Random random(3);
    for (std::uint32_t shot = 1; shot <= 5; ++shot) {
      for (const Entity player : players) {
        const float tick = random.uniform(15, 40);
        game.input_drawing(player, tick, range::Aim{shot, random.uniform(0, 3)});
      }
      game.tick();
    }
    EXPECT_GT(
        std::ranges::count_if(
            players, [&](Entity player) { return game.world().get<range::Card>(player).hits; }),
        100);
    return game.world().hash();
  };
  EXPECT_EQ(hash_with(1), hash_with(3));
}

void peer(Rewind<Nearby<>> /*rewind*/) {}

TEST(RewindingWithoutItsModule, IsRefusedAtTheStart) {
  World world;
  JobPool pool(1);
  Module module;
  module.system<peer>("peer");
  EXPECT_THROWS(Schedule(world, pool, module), "add module.use(install_rewind)");
}

}  // namespace
}  // namespace orrery::test
