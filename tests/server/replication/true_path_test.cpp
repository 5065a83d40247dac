// What a client draws, against where the entities really were.
#include <cmath>
#include <map>

#include <orrery/client/interpolation.hpp>
#include <orrery/ecs/random.hpp>
#include <orrery/ecs/teleport.hpp>

#include "server/replication/replication_fixture.hpp"

namespace orrery::test {
namespace {

class TruePath : public ReplicationFixture {
 protected:
  TruePath() : ReplicationFixture({}, with_teleport()) { tick = 0; }

  static Module with_teleport() {
    Module module = components();
    module.components<Teleport>();
    return module;
  }

  /// One snapshot, after three ticks.
  void advance() {
    tick += 2;
    step();
  }

  [[nodiscard]] std::optional<double> x(Entity entity, std::uint64_t when, double past = 0) const {
    const auto pose = drawing.at(entity.id(), static_cast<double>(when) + past);
    return pose ? std::optional(pose->position[0]) : std::nullopt;
  }

  client::Interpolation drawing{{.history_ticks = 1000}};
};

TEST_F(TruePath, ASlowViewElsewhereDoesNotSmearAJumpAfterARest) {
  const Entity entity = world.create(at(2));
  world.create(at(1000));
  join({.views = {square(0, 0, 200), square(1000, 0, 20, 3)},
        .on_snapshot = [this](const client::Replica& own) { drawing.record(own); }});
  for (int jump = 0; jump < 8; ++jump) {
    const float from = jump % 2 == 0 ? 2 : 12;
    for (int rest = 0; rest < 8; ++rest) {
      advance();
    }
    world.set(entity, at(14 - from));
    advance();
    EXPECT_EQ(x(entity, tick - 6), from);
    EXPECT_EQ(x(entity, tick - 1), from);
    EXPECT_EQ(x(entity, tick), 14 - from);
  }
}

TEST_F(TruePath, AnEntityThatWasHiddenKeepsItsPast) {
  const Entity entity = world.create(at(1));
  join({.on_snapshot = [this](const client::Replica& own) { drawing.record(own); }});
  advance();
  world.set(entity, at(2));
  advance();
  const std::uint64_t last_shown = tick;
  world.add(entity, Audience{1});
  advance();
  world.remove<Audience>(entity);
  world.set(entity, at(3));
  advance();
  EXPECT_EQ(x(entity, last_shown, -1.5), 1.5);
  EXPECT_EQ(x(entity, last_shown + 2), 2);
  EXPECT_EQ(x(entity, last_shown + 3), std::nullopt);
  EXPECT_EQ(x(entity, last_shown + 5), std::nullopt);
  EXPECT_EQ(x(entity, last_shown + 6), 3);
}

TEST_F(TruePath, TheDescendantsOfADisabledEntityLeaveAndComeBackWithIt) {
  const Entity parent = world.create(at(500));
  const Entity child = world.create(at(1), Parent{parent});
  const Entity grandchild = world.create(at(1), Parent{child});
  const Entity idle = world.create(at(9), Disabled{});
  const Viewer& viewer = join();
  const auto seen = [&] {
    step();
    return std::array{viewer.sees(parent), viewer.sees(child), viewer.sees(grandchild)};
  };
  world.add<Disabled>(parent);
  EXPECT_EQ(seen(), (std::array{false, false, false}));
  world.remove<Disabled>(parent);
  EXPECT_EQ(seen(), (std::array{true, true, true}));
  world.add(child, Parent{idle});
  EXPECT_EQ(seen(), (std::array{true, false, false}));
  world.remove<Disabled>(idle);
  EXPECT_EQ(seen(), (std::array{true, true, true}));
  world.add(child, Parent{world.create(at(9), Prefab{})});
  EXPECT_EQ(seen(), (std::array{true, false, false}));
  world.remove<Parent>(child);
  EXPECT_EQ(seen(), (std::array{true, true, true}));
}

TEST_F(TruePath, OnlyAClientThatAsksIsToldHowFreshEachStreamIs) {
  world.create(at(2));
  world.create(at(1000));
  for (const std::uint64_t capabilities : {std::uint64_t{0}, protocol::capability::timing}) {
    server::Session session(state, now);
    session.receive(
        protocol::encode(protocol::Hello{.capabilities = capabilities,
                                         .views = {square(0, 0, 20), square(1000, 0, 20, 3)}}),
        now);
    session.receive(protocol::encode(protocol::Ack{}), now);
    Transcript transcript;
    for (int count = 0; count < 12; ++count) {
      publish();
      transcript.receive(drain(session));
    }
    std::size_t told = 0;
    for (const protocol::Snapshot& snapshot : transcript.all<protocol::Snapshot>()) {
      told += snapshot.stream_tiers.size();
    }
    EXPECT_EQ(told, capabilities != 0 ? 1U : 0U);
  }
}

/// Entities rest, walk, jump, hide and get lost, and a client draws them at some tier.
class RandomPaths : public TruePath, public testing::WithParamInterface<unsigned> {
 protected:
  struct Moment {
    /// Nothing while it is hidden.
    std::optional<float> x;
  };

  struct Walker {
    Entity entity;
    float x = 0;
    float speed = 0;
    /// By the ticks of snapshots.
    std::map<std::uint64_t, Moment> path{};
  };

  static std::uint8_t tier() { return static_cast<std::uint8_t>(GetParam() % 4); }
  static std::uint64_t period() { return std::uint64_t{3} << tier(); }
  /// Whether there is a far, slow view too, and whether the client now and then reads nothing.
  static bool is_mixed() { return GetParam() / 4 % 2 != 0; }
  static bool stalls() { return GetParam() >= 16; }

  void move(Walker& walker) {
    if (random.chance(0.6F / static_cast<float>(period()))) {
      world.remove<Audience>(walker.entity);
      walker.x = std::isnan(walker.x) ? random.uniform(-80, 80) : walker.x;
    }
    bool jumped = false;
    switch (random.chance(0.3F / static_cast<float>(period())) ? random.below(6) : 6) {
      case 0:
      case 1:
        walker.speed = walker.speed == 0 ? random.uniform(-1, 1) : 0;
        break;
      case 2:
        walker.x = random.uniform(-80, 80);
        jumped = true;
        break;
      case 3:
        walker.x = NAN;
        break;
      case 4:
        world.add(walker.entity, Audience{1});
        break;
      default:
        break;
    }
    walker.speed = std::abs(walker.x + walker.speed) > 80 ? -walker.speed : walker.speed;
    walker.x += walker.speed;
    // An infinite height does not move it out of view, as an infinite x would.
    world.set(walker.entity, Position{{walker.x, std::isnan(walker.x) ? INFINITY : 0, 0}});
    if (jumped) {
      world.add(walker.entity, Teleport{tick + 3});
    }
    walker.path[tick + 3] = {world.has<Audience>(walker.entity) ? std::nullopt
                                                                : std::optional(walker.x)};
  }

  /// The moments of snapshots from `reach` before a tick to as long after it.
  static std::vector<Moment> around(const Walker& walker, std::uint64_t when, std::uint64_t reach) {
    std::vector<Moment> moments;
    for (auto next = walker.path.lower_bound(when - reach);
         next != walker.path.end() && next->first <= when + reach; ++next) {
      moments.push_back(next->second);
    }
    return moments;
  }

  static bool is_hidden(const Moment& moment) { return !moment.x; }

  /// What the replica says of an entity must have been so at the entity's tick.
  void check_replica(const client::Replica& replica) {
    for (const Walker& walker : walkers) {
      const auto entity = replica.find(walker.entity.id());
      if (!entity || !walker.path.contains(entity->tick())) {
        continue;
      }
      const std::optional<float> truth = walker.path.at(entity->tick()).x;
      const double shown = entity->number("Position", "x").value();
      ASSERT_TRUE(truth &&
                  (std::isnan(*truth) ? std::isnan(shown) : std::abs(*truth - shown) < 0.001))
          << "at tick " << entity->tick() << " of " << replica.tick();
    }
  }

  /// It is drawn between two places that it had within `reach` ticks, and a jump is not smoothed.
  void check_drawing(const Walker& walker, std::uint64_t when, std::uint64_t reach) {
    const std::vector<Moment> near = around(walker, when, reach);
    const std::optional<double> shown = x(walker.entity, when);
    // One that is hidden may be taken for a crossing until the slowest view has caught up.
    const std::vector<Moment> wider = around(walker, when, is_mixed() ? reach + 24 : reach);
    if (std::ranges::all_of(wider, is_hidden)) {
      ASSERT_FALSE(shown);
    }
    if (std::ranges::any_of(wider, is_hidden)) {
      return;
    }
    ASSERT_TRUE(shown);
    double low = INFINITY;
    double high = -low;
    double nearest = low;
    bool lost = false;
    for (const Moment& moment : near) {
      const double truth = moment.x.value();
      low = std::fmin(low, truth);
      high = std::fmax(high, truth);
      nearest = std::fmin(nearest, std::abs(truth - shown.value()));
      lost = lost || std::isnan(truth);
    }
    ++checked;
    ASSERT_TRUE(std::isnan(shown.value()) ? lost : low - 0.001 <= shown && shown <= high + 0.001)
        << "drawn at " << shown.value() << ", not from " << low << " to " << high;
    // One that is lost and found between two samples moves with no flag.
    if (!lost) {
      ASSERT_LE(nearest, 0.501) << "it is drawn where it never was";
    }
  }

  Random random{GetParam()};
  std::vector<Walker> walkers;
  int checked = 0;
};

TEST_P(RandomPaths, AnEntityIsDrawnOnlyWhereItWasAtAboutThatTime) {
  for (int count = 0; count < 12; ++count) {
    const float place = random.uniform(-80, 80);
    walkers.push_back({world.create(at(place)), place});
  }
  world.create(at(1000));
  Viewer& viewer =
      join({.views = {square(0, 0, 200, tier()), square(1000, 0, 20, is_mixed() ? 3 : tier())},
            .on_snapshot = [this](const client::Replica& replica) {
              drawing.record(replica);
              check_replica(replica);
            }});
  const std::uint64_t first = tick + 3;
  for (int round = 0; round < 250 && !HasFailure(); ++round) {
    std::ranges::for_each(walkers, [this](Walker& walker) { move(walker); });
    viewer.bandwidth = stalls() && round % 5 != 0 && random.chance(0.5F) ? 0 : unlimited;
    advance();
  }
  const std::uint64_t reach = period() + (stalls() ? 15 : 0);
  for (std::uint64_t when = first + 70; when + 70 < tick && !HasFailure(); ++when) {
    for (const Walker& walker : walkers) {
      SCOPED_TRACE("tick " + std::to_string(when) + ", entity " +
                   std::to_string(walker.entity.id()));
      check_drawing(walker, when, reach);
    }
  }
  EXPECT_GT(checked, 2000);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomPaths, testing::Range(0U, 32U));

}  // namespace
}  // namespace orrery::test
