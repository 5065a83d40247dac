// The ECS, as a program without a server uses it.
#include <gtest/gtest.h>

#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/noise.hpp>
#include <orrery/ecs/schedule.hpp>

namespace hive {
namespace {

using namespace orrery;

struct Bee {
  int pollen = 0;
};
ORRERY_COMPONENT(Bee, field(pollen));

struct Swarm {
  int number = 0;
};
ORRERY_COMPONENT(Swarm, shared, field(number));

struct Awake {};
ORRERY_COMPONENT(Awake, enableable);

struct Flower {
  int kind = 0;
};
ORRERY_COMPONENT(Flower, buffer(2), field(kind));

struct Mourned {};
ORRERY_COMPONENT(Mourned, cleanup);

struct Crowding {
  std::uint64_t bees = 0;
};
ORRERY_COMPONENT(Crowding, chunk, field(bees));

struct Comb {
  std::uint64_t honey = 0;
  std::uint64_t hooks = 0;
};
ORRERY_COMPONENT(Comb, singleton, field(honey), field(hooks));

TEST(CompatibleWorld, EntitiesAndEachKindOfComponent) {
  World world({.seed = 3, .tick_rate = 30});
  const Entity queen = world.create(Bee{1}, Swarm{1}, Awake{}, Mourned{}, Position{{1, 0, 0}});
  const std::vector<Entity> workers = world.create_many(3, Bee{2}, Swarm{2});
  world.add(workers, Awake{});
  world.set(workers, Bee{4});
  world.set_enabled<Awake>(workers[0], false);
  world.append(queen, Flower{1});
  const Buffer<Flower> route = world.buffer<Flower>(queen);
  route.push_back({2});
  route.insert(0, {3});
  route.erase(1);
  route.resize(3);
  EXPECT_EQ(world.read_buffer<Flower>(queen)[1].kind, 2);
  EXPECT_FALSE(world.enabled<Awake>(workers[0]));
  EXPECT_EQ(world.get<Bee>(workers).at(2).pollen, 4);
  EXPECT_EQ(world.holder<Comb>(), Entity());
  EXPECT_THROW(static_cast<void>(world.get<Position>(workers[0])), Error);

  EXPECT_EQ((Query<Entity, const Bee, With<Awake>>(world).where(Swarm{2}).count()), 2U);
  EXPECT_EQ(Query<WithDisabled<Awake>>(world).entities().at(0), workers[0]);
  EXPECT_EQ((Query<WithPresent<Awake>, WithAny<Bee, Comb>, Without<Flower>>(world).count()), 3U);

  const Entity prefab = world.create(Prefab{}, Disabled{}, Bee{9});
  world.append(prefab, Linked{world.create(Prefab{}, Parent{prefab})});
  EXPECT_EQ(world.read_buffer<Child>(world.instantiate(prefab)).size(), 1U);
  world.destroy(world.instantiate(prefab, 2));
  EXPECT_EQ((Query<With<Disabled>, Including<Prefab, Disabled>>(world).count()), 2U);

  CommandBuffer buffer;
  const Commands commands = buffer.writer();
  commands.add(commands.create(Bee{5}), Awake{});
  commands.set(commands.instantiate(workers[1]), Bee{6});
  commands.append(workers[1], Flower{});
  commands.set_enabled<Awake>(workers[1], false);
  commands.remove<Bee>(workers[2]);
  commands.destroy(queen);
  EXPECT_EQ(buffer.play(world), 0U);
  EXPECT_TRUE(world.has<Destroyed>(queen) && world.find<Bee>(queen) == nullptr);
  world.remove<Mourned>(Query<With<Destroyed>>(world));
  EXPECT_FALSE(world.alive(queen));
  EXPECT_EQ(world.size(), 7U);
  EXPECT_EQ(world.clone().hash(), world.hash());
  EXPECT_EQ(Entity(queen.index(), queen.generation()).id(), std::uint64_t{1} << 32);
}

struct Forager {
  Bee& bee;
  const Position& position;
};
ORRERY_ASPECT(Forager, bee, position);

void forage(Entity self, Forager forager, const Swarm* swarm, Buffer<const Flower> route,
            Enabled<Awake> awake, Nearby<With<Bee>> bees, Random random, ListWriter<int> list,
            QueueWriter<int> queue, MultiMapWriter<int, Entity> map) {
  const Vec3& here = forager.position;
  forager.bee.pollen += static_cast<int>(
      route.size() + bees.within(here, 1).size() + bees.nearest(here, 2).size() +
      bees.in_box(here, here).size() + bees.along(here, here + up, 0).size() + random.below(1));
  awake.set(swarm == nullptr && bees.nearest(here) == self);
  list.push(1);
  queue.push(10);
  map.add(0, self);
}

void drift(std::span<const Entity> entities, std::span<Position> places, With<Bee>,
           RandomByEntity random, const Time& time, CommandsAt<Playback::end_simulation> commands) {
  for (std::size_t row = 0; row < places.size(); ++row) {
    places[row].y += time.dt * random.of(entities[row]).uniform(1, 1);
    commands.keyed(entities[row].id()).add(entities[row], Scale{2, 2, 2});
  }
}

void count(std::span<const Bee> bees, Crowding& crowding, Written<Bee>) {
  crowding.bees = bees.size();
}

void store(List<const int> list, Queue<int> queue, MultiMap<int, Entity> map, Changes<Bee> changes,
           Lookup<Position, With<Bee>> places, WritableLookup<Awake> sleep, Comb& comb) {
  comb.honey += list.size() + changes.added.size() + changes.removed.size();
  while (const std::optional<int> value = queue.pop()) {
    comb.honey += static_cast<std::uint64_t>(*value);
  }
  for (const Entity bee : map.find(0)) {
    sleep.set_enabled(bee, places.find(bee) != nullptr);
  }
}

void dance(Jobs& jobs, const Query<Entity, Bee>& bees, Require<With<Bee>>, Allocators allocators,
           Commands commands) {
  std::pmr::vector<int> steps(2, allocators.tick);
  const JobHandle first = jobs.parallel_for("step", 2, [&](std::size_t at) { steps[at] = 50; });
  const JobHandle second = jobs.single("add", [&] { steps[0] += steps[1]; }, first);
  const auto reward = [&](Entity entity, Bee& bee, const Job& job) {
    bee.pollen += steps[0];
    commands.in(job).add(entity, Swarm{1});
  };
  jobs.complete(jobs.each("reward", bees, reward, jobs.combine({first, second})));
}

void hook(World& world) {
  const Entity comb = world.holder<Comb>() ? world.holder<Comb>() : world.create(Comb{});
  world.set(comb, Comb{world.get<Comb>(comb).honey, world.get<Comb>(comb).hooks + 1});
}

void install(Module& module) {
  module.group("day").every(1);
  module.system<forage>("forage").in("day").first();
  module.system<drift>("drift").in("day").before("count");
  module.system<count>("count").in("day");
  module.system<dance>("dance").after("day").enabled(true);
  module.system<store>("store").in("Presentation").last();
  module.system<hook>("hook").on_create(hook).on_start(hook).on_stop(hook).on_destroy(hook);
}

TEST(CompatibleWorld, SystemsOfEveryKindRunInASchedule) {
  World world({.tick_rate = 4});
  std::vector<Entity> bees;
  for (const float x : {0.F, 10.F}) {
    bees.push_back(world.create(Bee{}, Position{{x, 0, 0}}, Awake{}, Crowding{}, LocalToWorld{},
                                Rotation{axis_angle(up, to_radians(90))}));
    world.add<Flower>(bees.back());
  }
  Module module;
  module.use(install);
  JobPool pool(2);
  Schedule schedule(world, pool, module, Simd::scalar);
  schedule.tick();
  schedule.set_enabled("hook", false);
  schedule.tick();
  Module changed = schedule.module();
  changed.remove("hook");
  changed.find("dance").unordered();
  schedule.replace(changed);

  const auto comb = world.get<Comb>(world.holder<Comb>());
  EXPECT_EQ(comb.honey, 46U);
  EXPECT_EQ(comb.hooks, 5U);
  EXPECT_EQ(world.get<Bee>(bees[1]).pollen, 210);
  EXPECT_EQ(world.get<LocalToWorld>(bees[1]).position(), (Vec3{10, 0.5F, 0}));
  EXPECT_NEAR(world.get<LocalToWorld>(bees[0]).point({1, 0, 0}).z, -2, 1e-5);
  EXPECT_EQ(world.time().tick + schedule.skipped_commands(), 2U);
  EXPECT_EQ(std::ranges::count(schedule.systems(), "forage", &SystemReport::name), 1);
  EXPECT_FALSE(schedule.stages().empty());
}

// Saved worlds replay only while these give the very same bits.
TEST(CompatibleWorld, MathAndRandomNumbersKeepTheirBits) {
  Random random = Random(1).fork(2);
  const Quat turn = normalize(axis_angle(normalize(Vec3{1, 2, 3}), wrap_angle(-pi / 3)) * Quat{});
  const Vec3 v = cross(turn * Vec3{1, 0, 0}, up) / length(Vec3{1, 1, 0});
  World world;
  world.create(Position{v}, Scale{sin_cos(1).sin, square_root(dot(v, v)), noise(0.3F, 0.7F)},
               Comb{random.bits(), random.below(1000)}, Bee{random.chance(0.5F) ? 1 : 0});
  world.create(Position{{random.uniform(), 0, 0}});
  EXPECT_EQ(world.hash(), 18399843710612710829U);
}

}  // namespace
}  // namespace hive
