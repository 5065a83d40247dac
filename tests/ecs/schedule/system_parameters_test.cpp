#include <algorithm>
#include <set>

#include <orrery/ecs/lifecycle.hpp>
#include <orrery/ecs/query.hpp>

#include "ecs/schedule_fixture.hpp"
#include "support/components.hpp"

namespace orrery::test {
namespace {

using SystemParameters = ScheduleFixture;

void add_team_and_tick(Count& count, const Team& team, Without<Marked>, const Time& time) {
  count.value += team.number + static_cast<int>(time.tick);
}

TEST_F(SystemParameters, ASystemRunsOnceForEachMatchingEntity) {
  module.system<add_team_and_tick>("add");
  for (int index = 0; index < 50'000; ++index) {
    world.create(Count{}, Team{index % 2 * 100});
  }
  const Entity marked = world.create(Count{}, Team{}, Marked{});
  const Entity prefab = world.create(Count{}, Team{}, Prefab{});
  schedule().tick();
  schedule().tick();
  Query<const Count, const Team, Without<Marked>>(world).each(
      [](const Count& count, const Team& team) { ASSERT_EQ(count.value, (2 * team.number) + 3); });
  EXPECT_EQ(world.get<Count>(marked).value + world.get<Count>(prefab).value, 0);
}

void copy_from_link(Count& count, const Link& link, Without<Marked>,
                    Lookup<Count, With<Marked>> counts) {
  const Count* other = counts.find(link.other);
  count.value = other != nullptr ? other->value : -1;
}

TEST_F(SystemParameters, ALookupSeesOnlyLivingEntitiesThatPassItsFilter) {
  module.system<copy_from_link>("copy");
  const Entity dead = world.create(Count{1}, Marked{});
  world.destroy(dead);
  const auto reader_of = [&](Entity other) { return world.create(Count{}, Link{other}); };
  const Entity sees = reader_of(world.create(Count{5}, Marked{}));
  const std::array blind{reader_of(dead), reader_of(world.create(Count{5})),
                         reader_of(world.create(Marked{})), reader_of({})};
  schedule().tick();
  EXPECT_EQ(world.get<Count>(sees).value, 5);
  for (const Entity entity : blind) {
    EXPECT_EQ(world.get<Count>(entity).value, -1);
  }
}

TEST_F(SystemParameters, LookupsInAWorldLargeEnoughToPrefetchGiveTheSameAnswers) {
  module.system<copy_from_link>("copy");
  for (int index = 0; index < 40'000; ++index) {
    const Entity other = world.create(Count{index}, Marked{});
    world.create(Count{}, Link{index % 9 == 0 ? Entity(1U << 30, 1) : other});
  }
  schedule().tick();
  Query<const Count, const Link>(world).each([&](const Count& count, const Link& link) {
    ASSERT_EQ(count.value, world.alive(link.other) ? world.get<Count>(link.other).value : -1);
  });
}

void push_id(Entity entity, With<Marked>, ListWriter<Entity> list) { list.push(entity); }
void judge(List<Entity> list, Commands commands) {
  commands.create(Count{std::ranges::is_sorted(list) ? static_cast<int>(list.size()) : -1});
}

TEST_F(SystemParameters, AListIsInIdOrderAndStartsEachTickEmpty) {
  module.system<push_id>("push");
  module.system<judge>("judge");
  for (int index = 0; index < 2000; ++index) {
    world.create(Marked{}, Team{index % 7});
  }
  schedule().tick();
  schedule().tick();
  const Query<const Count> verdicts(world);
  EXPECT_EQ(verdicts.count(), 2U);
  verdicts.each([](const Count& count) { EXPECT_EQ(count.value, 2000); });
}

void draw_x(Velocity& velocity, Random random) { velocity.x = random.uniform(); }
void draw_y(Velocity& velocity, Random random) { velocity.y = random.uniform(); }

TEST_F(SystemParameters, RandomDiffersByEntitySystemAndTick) {
  module.system<draw_x>("x");
  module.system<draw_y>("y");
  world.create(Velocity{});
  world.create(Velocity{});
  std::set<float> draws;
  for (int tick = 0; tick < 2; ++tick) {
    schedule().tick();
    Query<const Velocity>(world).each([&](const Velocity& v) { draws.insert({v.x, v.y}); });
  }
  EXPECT_EQ(draws.size(), 8U);
}

TEST_F(SystemParameters, ASystemOverSpansDrawsWhatAPerEntityOneWould) {
  world.create_many(1000, Velocity{});
  World twin = world.clone();
  module.system<draw_x>("x");
  schedule().tick();
  Module spans;
  spans.system<[](std::span<const Entity> ids, std::span<Velocity> own, RandomByEntity random) {
    for (std::size_t row = 0; row < ids.size(); ++row) {
      own[row].x = random.of(ids[row]).uniform();
    }
  }>("x");
  Schedule(twin, pool, spans).tick();
  EXPECT_EQ(twin.hash(), world.hash());
}

Position anywhere(Random& random) {
  return {{random.uniform(-20, 20), 0, random.uniform(-20, 20)}};
}

void drift(Position& position, const Velocity& velocity) { position += velocity; }
void find_nearest(Link& link, const Position& position,
                  Nearby<With<Marked>, Without<Link>> marked) {
  link.other = marked.nearest(position);
}

TEST_F(SystemParameters, NearbyFollowsEveryKindOfChange) {
  module.system<drift>("drift");
  module.system<find_nearest>("find");
  Random random(3);
  std::vector<Entity> things(400);
  std::ranges::generate(things, [&] { return world.create(anywhere(random), Marked{}); });
  for (int index = 0; index < 50; ++index) {
    world.create(anywhere(random), Link{});
  }
  for (int tick = 0; tick < 60; ++tick) {
    for (int change = 0; change < 40; ++change) {
      Entity& thing = things[random.below(400)];
      // clang-format off
      switch (random.below(8)) {
        case 0: world.destroy(thing); thing = world.create(anywhere(random), Marked{}); break;
        case 1: world.add(thing, anywhere(random)); break;
        case 2: world.remove<Position>(thing); break;
        case 3: world.remove<Marked>(thing); break;
        case 4: world.add<Marked>(thing); world.remove<Prefab>(thing); break;
        case 5: world.add<Prefab>(thing); break;
        case 6: world.add(thing, Velocity{anywhere(random) / 10}); break;
        default: world.remove<Velocity>(thing);
      }
      // clang-format on
    }
    schedule().tick();
    Query<const Link, const Position>(world).each([&](const Link& link, const Position& from) {
      std::pair<float, Entity> best{1e9F, {}};
      Query<Entity, const Position, With<Marked>>(world).each(
          [&](Entity entity, const Position& at) {
            best = std::min(best, {length_squared(at - from), entity});
          });
      ASSERT_EQ(link.other, best.second) << "tick " << tick;
    });
  }
}

struct LookingAhead : detail::BasicNearby {
  explicit LookingAhead(const BasicNearby& nearby) : BasicNearby(nearby) {}
  using BasicNearby::coming_search;
};

// Another thread may be writing any position that the system does not take.
TEST_F(SystemParameters, NearbyLooksAheadOnlyInItsOwnRowsAndOnlyForASearchFromThere) {
  module.system<[](Count& count, const Position& own, Nearby<> nearby) {
    EXPECT_EQ(LookingAhead(nearby).coming_search(own + Vec3{1, 0, 0}), nullptr);
    const Position* coming = LookingAhead(nearby).coming_search(own);
    count.value = coming != nullptr ? static_cast<int>(coming - &own) : 0;
  }>("takes");
  module.system<[](With<Position, Count>, Nearby<> nearby) {
    EXPECT_EQ(LookingAhead(nearby).coming_search({}), nullptr);
  }>("requires");
  std::vector<Entity> rows(20);
  std::ranges::generate(rows, [&] { return world.create(Position{}, Count{}); });
  schedule().tick();
  EXPECT_EQ(world.get<Count>(rows[0]).value, 0) << "a small index is in the cache anyway";

  for (int index = 0; index < 25'000; ++index) {
    world.create(Position{{static_cast<float>(index), 0, 0}});
  }
  schedule().tick();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    EXPECT_EQ(world.get<Count>(rows[row]).value, row + 8 < rows.size() ? 8 : 0) << row;
  }
}

void step_to_nearest(Position& position, Link& link, Without<Marked>, Nearby<With<Marked>> marked) {
  link.other = marked.nearest(position);
  position.x += 1;
}

TEST_F(SystemParameters, NearbyAnswersEachRowOfALargeWorldWhileThreadsMoveTheOthers) {
  module.system<step_to_nearest>("step");
  std::vector<std::pair<Entity, Entity>> pairs;
  for (int x = 0; x < 160; ++x) {
    for (int z = 0; z < 160; ++z) {
      const Vec3 at{static_cast<float>(x), 0, static_cast<float>(z)};
      const Entity target = world.create(Position{at}, Marked{});
      pairs.emplace_back(world.create(Position{at + Vec3{0.3F, 0, 0.2F}}, Link{}), target);
    }
  }
  schedule().tick();
  for (const auto& [seeker, target] : pairs) {
    ASSERT_EQ(world.get<Link>(seeker).other, target);
  }
}

struct Coin {
  int worth = 0;
};
ORRERY_COMPONENT(Coin, buffer(2), field(worth));

using BufferLookups = ScheduleFixture;

TEST_F(BufferLookups, ALoopOverWhatFindHasJustGivenDoesNotDangle) {
  module.system<[](const Link& link, Count& count, WritableLookup<Coin> purses) {
    static_assert(std::is_same_v<decltype(*purses.find({})), Buffer<Coin>>);
    static_assert(std::is_same_v<decltype(purses.find({}).value()), Buffer<Coin>>);
    for (Coin& coin : *purses.find(link.other)) {
      count.value += coin.worth++;
    }
    // It is a std::optional, and does what any other does.
    const std::optional deduced = purses.find(link.other);
    static_assert(std::is_same_v<decltype(deduced), const std::optional<Buffer<Coin>>>);
    std::optional made = std::make_optional(deduced.value_or(*deduced));
    std::optional<Buffer<Coin>> other;
    std::swap(made, other);
    made.emplace(other.value()).clear();
    made->resize(5);
    (*other)[0].worth = 3;
    other.reset();
    auto found = purses.find(link.other);
    const std::optional<Buffer<Coin>> plain = count.value != 0 ? found : std::nullopt;
    found = std::nullopt;
    count.value += found == std::nullopt && plain->size() == 5 ? 100 : 0;
    found = *plain;  // NOLINT(bugprone-optional-value-conversion): that it compiles is the test.
    found = {};
    count.value += found ? 1000 : 0;
    found = plain;
    count.value += (*found)[0].worth;
  }>("collect");
  const Entity purse = world.create();
  world.add<Coin>(purse, std::vector<Coin>(5, {2}));
  const Entity owner = world.create(Link{purse}, Count{});
  schedule().tick();
  EXPECT_EQ(world.get<Count>(owner).value, 113);
}

}  // namespace
}  // namespace orrery::test
