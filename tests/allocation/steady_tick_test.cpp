#include "allocation/counting_new.hpp"
#include "ecs/kinds.hpp"
#include "ecs/schedule_fixture.hpp"
#include "network/session.hpp"
#include "replication/publisher.hpp"
#include "support/shipped.hpp"

namespace orrery::test {
namespace {

void expect_steady(const std::string& scene, unsigned tick_rate, int warm_up,
                   const std::vector<std::string>& overrides) {
  for (const unsigned threads : {1U, 3U}) {
    const auto simulation = load_shipped(
        scene, {.world = {.tick_rate = tick_rate}, .threads = threads, .overrides = overrides});
    EXPECT_GT(allocations_in([&] { run_ticks(*simulation, warm_up); }), 0U);
    const std::uint64_t before = simulation->world().hash();
    EXPECT_EQ(allocations_in([&] { run_ticks(*simulation, 300); }), 0U) << threads << " threads";
    EXPECT_NE(simulation->world().hash(), before);
  }
}

TEST(SteadyTick, HeroesAllocatesNothing) { expect_steady("heroes", 60, 200, {}); }
TEST(SteadyTick, RotationAllocatesNothing) { expect_steady("rotation", 60, 3, {"cubes=5000"}); }
TEST(SteadyTick, RotationWithChildrenAllocatesNothing) {
  expect_steady("rotation", 60, 3, {"cubes=5000", "local=true"});
}
// By 200 s the last red cube is long gone, and the green ones have all the chunks that they need.
TEST(SteadyTick, SpawnAndRemoveAllocatesNothing) {
  expect_steady("spawn-and-remove", 4, 800, {"count_y=30"});
}
TEST(SteadyTick, HelloCubeAllocatesNothing) {
  expect_steady("hello-cube", 60, 3, {"degrees_per_second=77"});
}
TEST(SteadyTick, SwarmAllocatesNothing) { expect_steady("swarm", 60, 3, {"movers=5000"}); }

TEST(SteadyTick, PyramidAllocatesNothing) {
  expect_steady("pyramid", 60, 40, {"layers=4", "sleep=false"});
}

TEST(SteadySnapshot, ItAllocatesNothingForEachBlockOrClient) {
  const auto simulation = load_shipped("swarm", {.overrides = {"movers=5000", "side=320"}});
  server::ServerState state;
  server::Publisher publisher(simulation->world(), simulation->pool(), state.feed);
  state.welcome.schema = publisher.schema();
  const server::TimePoint now;
  std::deque<server::Session> sessions;
  for (std::uint64_t client = 0; client < 30; ++client) {
    const std::array<std::uint64_t, 3> capabilities{0, protocol::capability::packed,
                                                    protocol::capability::all};
    sessions.emplace_back(state, now)
        .receive(protocol::encode(protocol::Hello{.capabilities = capabilities.at(client % 3)}),
                 now);
  }
  const auto snapshot = [&] {
    simulation->tick();
    const protocol::Frame echo = protocol::encode(protocol::Ack{simulation->world().time().tick});
    return allocations_in([&] {
      publisher.publish(simulation->world().time().tick);
      state.collect();
      for (server::Session& session : sessions) {
        while (!session.output(now).empty()) {
          session.sent(session.output(now).front().size(), now);
        }
        session.receive(echo, now);
      }
    });
  };
  for (int warm_up = 0; warm_up < 40; ++warm_up) {
    snapshot();
  }
  EXPECT_LT(snapshot(), sessions.size());
  EXPECT_GT(state.feed.progress().blocks, 1000U);
}

using Features = ScheduleFixture;

TEST_F(Features, JobsChannelsAllocatorsAndReactionsAllocateNothingOnceWarm) {
  module.system<[](Count& count, const Position& at, Nearby<> nearby, Allocators allocators,
                   MultiMapWriter<int, int> map, QueueWriter<int> queue) {
    const std::pmr::vector<int> scratch(nearby.within(at, 3).size(), allocators.temp);
    const std::pmr::vector<int> kept(4, allocators.tick);
    map.add(++count.value % 5, static_cast<int>(scratch.size()));
    queue.push(count.value);
  }>("write");
  module.system<[](Jobs& jobs, const Query<Count>& counts, MultiMap<int, int> map, Queue<int> queue,
                   Changes<Count> changes, Total& total) {
    jobs.complete(jobs.each("a name too long for a short string", counts, [](Count&) {}));
    total.value += std::ssize(map.entries()) + std::ssize(changes.changed) + std::ssize(queue);
  }>("read");
  Random random(1);
  for (int index = 0; index < 1000; ++index) {
    world.create(Count{index}, Position{{random.uniform(0, 30), 0, random.uniform(0, 30)}});
  }
  const Entity total = world.create(Total{});
  const auto five_ticks = [&] {
    for (int tick = 0; tick < 5; ++tick) {
      schedule().tick();
    }
  };
  five_ticks();
  EXPECT_EQ(allocations_in(five_ticks), 0U);
  EXPECT_EQ(world.get<Total>(total).value, 29'000);
}

TEST_F(Features, IteratingAQueryAllocatesNothing) {
  world.set_enabled<Shield>(world.create_many(1000, Count{}, Shield{})[500], false);
  const Query<Count, const Velocity*, With<Shield>> query(world);
  EXPECT_EQ(query.count(), 999U);
  EXPECT_EQ(allocations_in([&] { query.each([](Count& count, auto*) { ++count.value; }); }), 0U);
}

}  // namespace
}  // namespace orrery::test
