#include <cmath>
#include <deque>
#include <map>

#include <gmock/gmock.h>

#include <orrery/ecs/lifecycle.hpp>
#include <orrery/ecs/query.hpp>
#include <orrery/ecs/random.hpp>

#include "server/replication_fixture.hpp"
#include "session.hpp"

namespace orrery::test {
namespace {

using protocol::Word;
using Picture = std::map<std::uint64_t, std::map<std::string, std::vector<Word>>>;

Picture picture_of(World& world) {
  Picture picture;
  Query<Entity, const Position>(world).each([&](Entity entity, const Position& at) {
    const auto steps = [](float metres) {
      return protocol::quantise(metres, {"", protocol::ValueKind::float32, 0.001});
    };
    picture[entity.id()]["Position"] = {steps(at.x), steps(at.y), steps(at.z)};
  });
  Query<Entity, const Count>(world).each(
      [&](Entity entity, const Count& count) { picture[entity.id()]["Count"] = {count.value}; });
  Query<Entity, const Team>(world).each(
      [&](Entity entity, const Team& team) { picture[entity.id()]["Team"] = {team.number}; });
  Query<Entity, const Link>(world).each([&](Entity entity, const Link& link) {
    picture[entity.id()]["Link"] = {static_cast<Word>(link.other.id())};
  });
  Query<Entity, With<Marked>>(world).each([&](Entity entity) { picture[entity.id()]["Marked"]; });
  return picture;
}

Picture picture_of(const client::Replica& replica) {
  Picture picture;
  replica.each([&](client::EntityView entity) {
    EXPECT_FALSE(picture.contains(entity.id())) << "an entity is in two streams";
    auto& components = picture[entity.id()];
    for (std::size_t index = 0; index < replica.schema().size(); ++index) {
      if (entity.has(index)) {
        components[replica.schema()[index].name].assign(entity.words(index).begin(),
                                                        entity.words(index).end());
      }
    }
  });
  return picture;
}

class Replication : public ReplicationFixture {
 protected:
  struct Viewer {
    server::Session server;
    client::Session client{"test"};

    explicit Viewer(Replication& test) : server(test.welcome, test.feed, test.now) {}
  };

  std::size_t exchange(Viewer& viewer, std::size_t budget = 1U << 30) {
    viewer.server.receive(viewer.client.take_output(), now);
    const std::vector<std::byte> bytes = drain(viewer.server, budget);
    viewer.client.receive(bytes, now);
    return bytes.size();
  }

  void join(Viewer& viewer) {
    exchange(viewer);
    publish();
    exchange(viewer);
  }

  std::size_t changed_streams() { return capture.update(++tick, true).size(); }

  void change_at_random(Random& random, Entity& entity) {
    const auto anywhere = [&] {
      const std::array odd{NAN, INFINITY, -1e6F, 3e38F};
      return Position{{random.chance(0.03F) ? odd.at(random.below(4)) : random.uniform(-40, 40),
                       random.uniform(), random.uniform(-40, 40)}};
    };
    // clang-format off
    switch (random.below(12)) {
      case 0: world.destroy(entity); entity = world.create(anywhere()); break;
      case 1: world.destroy(entity); entity = world.create(Velocity{}); break;
      case 2: world.add(entity, anywhere()); break;
      case 3: world.remove<Position>(entity); break;
      case 4: world.add(entity, Velocity{{random.uniform(-3, 3), 0, 1}}); break;
      case 5: world.add(entity, Count{static_cast<int>(random.below(3))}); break;
      case 6: world.remove<Count>(entity); world.remove<Marked>(entity); break;
      case 7: world.add<Marked>(entity); world.add(entity, Link{entity}); break;
      case 8: world.add(entity, Team{static_cast<int>(random.below(3))}); break;
      case 9: world.remove<Team>(entity); world.remove<Link>(entity); break;
      case 10: world.add<Prefab>(entity); break;
      default: world.remove<Prefab>(entity);
    }
    // clang-format on
  }
};

TEST_F(Replication, EveryReplicaEqualsTheWorldAtItsTickThroughChurnJoinsAndStalls) {
  Random random(1);
  std::vector<Entity> entities(150);
  std::ranges::generate(entities, [&] { return world.create(Position{}); });
  std::map<std::uint64_t, Picture> history;
  std::deque<Viewer> viewers;
  std::size_t comparisons = 0;
  for (int round = 0; round < 400; ++round) {
    for (int change = 0; change < 30; ++change) {
      change_at_random(random, entities[random.below(150)]);
      if (change == 15) {
        Query<Position, const Velocity>(world).each(
            [](Position& at, const Velocity& by) { at += by; });
        Query<Count, With<Marked>>(world).each([](Count& count) { ++count.value; });
      }
    }
    publish();
    history[tick] = picture_of(world);
    if (round % 200 == 150) {
      viewers.clear();
    } else if (viewers.size() < 5 && random.chance(0.1F)) {
      viewers.emplace_back(*this);
    }
    // The first reads everything, and each later one less and less often.
    for (std::uint32_t slowness = 1; Viewer & viewer : viewers) {
      const std::uint64_t before = viewer.client.statistics().snapshots;
      if (random.below(slowness * slowness) == 0) {
        exchange(viewer, slowness == 1 ? 1U << 30 : random.below(100'000));
      }
      ++slowness;
      ASSERT_EQ(viewer.client.statistics().desyncs, 0U);
      if (viewer.client.statistics().snapshots != before) {
        const client::Replica& replica = viewer.client.replica();
        ASSERT_EQ(picture_of(replica), history.at(replica.tick())) << "round " << round;
        ++comparisons;
      }
    }
  }
  EXPECT_GT(comparisons, 300U);
}

TEST_F(Replication, TheSchemaHasOnlyReplicatedComponentsInNameOrder) {
  std::vector<std::string> names;
  std::ranges::transform(capture.schema(), std::back_inserter(names),
                         &protocol::ComponentSchema::name);
  EXPECT_THAT(names, testing::ElementsAre("Count", "Link", "Marked", "Parent", "Position",
                                          "Rotation", "Scale", "Team"));
}

TEST_F(Replication, WhatAClientCannotSeeChangeCostsNoBytes) {
  const Entity entity = world.create(Position{}, Count{1});
  EXPECT_EQ(changed_streams(), 1U);
  world.destroy(world.create(Position{}));
  world.add<Velocity>(entity);
  world.remove<Count>(entity);
  world.add(entity, Count{1});
  Query<Position>(world).each([](Position& at) { at.x += 0.0004F; });
  EXPECT_EQ(changed_streams(), 0U);
  Query<Position>(world).each([](Position& at) { at.x += 0.0004F; });
  EXPECT_EQ(changed_streams(), 1U) << "changes under a step must add up";
}

TEST_F(Replication, AnEntityChangesCellOnlyWhenWellPastTheBorder) {
  const Entity entity = world.create(Position{{15.9F, 0, 0}});
  changed_streams();
  for (const auto& [x, streams] :
       {std::pair{16.9F, 1U}, {15.F, 1U}, {17.1F, 2U}, {15.1F, 1U}, {14.9F, 2U}}) {
    world.set(entity, Position{{x, 0, 0}});
    EXPECT_EQ(changed_streams(), streams) << x;
  }
  EXPECT_EQ(capture.keyframes().size(), 1U) << "the emptied cell must be forgotten";
}

TEST_F(Replication, AKeyframeIsEncodedAgainOnlyIfItsCellChanged) {
  world.create(Position{});
  const Entity mover = world.create(Position{{100, 0, 0}});
  changed_streams();
  const auto before = capture.keyframes();
  world.set(mover, Position{{101, 0, 0}});
  changed_streams();
  EXPECT_EQ(capture.keyframes()[0], before[0]);
  EXPECT_NE(capture.keyframes()[1], before[1]);
}

TEST_F(Replication, ItRecoversWhenTheChangeLogOverflows) {
  const Entity doomed = world.create(Position{});
  const Entity busy = world.create(Count{});
  Viewer viewer(*this);
  join(viewer);
  world.destroy(doomed);
  for (std::size_t change = 0; change < 2 * detail::ChangeLog::max_unread; ++change) {
    world.storage().changes().record({busy, detail::ChangeKind::written, 0});
  }
  world.set(busy, Count{3});
  publish();
  exchange(viewer);
  EXPECT_EQ(picture_of(viewer.client.replica()), picture_of(world));
}

TEST_F(Replication, AClientThatMissedASnapshotNoticesAndRecovers) {
  const Entity entity = world.create(Count{});
  Viewer viewer(*this);
  join(viewer);
  for (int round = 1; round <= 4; ++round) {
    world.set(entity, Count{round});
    publish();
    if (round == 1) {
      drain(viewer.server);
    }
    exchange(viewer);
  }
  EXPECT_EQ(viewer.client.statistics().desyncs, 1U);
  EXPECT_EQ(picture_of(viewer.client.replica()), picture_of(world));
}

}  // namespace
}  // namespace orrery::test
