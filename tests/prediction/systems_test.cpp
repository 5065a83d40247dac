// What a predicted system may do in a client, and the example of docs/prediction.md.
#include <gmock/gmock.h>

#include "predicted_world.hpp"
#include "prediction_guide.inc"

void draw(std::uint64_t /*key*/, const std::array<float, 3>& /*position*/, bool /*is_arrow*/) {}

// A predictor's C interface comes with its core, and wants these.
// NOLINTBEGIN(misc-use-internal-linkage)
namespace orrery::prediction {
const char* predictor_name() { return "arena"; }
void install_predicted(Module& module) { install_movement(module); }
}  // namespace orrery::prediction
// NOLINTEND(misc-use-internal-linkage)

namespace orrery::test {
namespace {

using prediction::PredictedWorld;

struct Ore {
  int left = 5;
};
ORRERY_COMPONENT(Ore, field(left));
struct Sack {
  int held = 0;
};
ORRERY_COMPONENT(Sack, field(held));

/// A server's world, and a client's copy of some of its entities.
struct Pair {
  explicit Pair(void (*install)(Module&)) : module(made_by(install)) {}

  static Module made_by(void (*install)(Module&)) {
    Module module;
    module.use(install);
    return module;
  }

  [[nodiscard]] detail::Records records(Entity entity, detail::PredictedUse use) const {
    return {{entity, codec.pack(world.storage(), entity, use)}};
  }

  void start(Entity player, Entity scenery) {
    client.change_scenery(records(scenery, detail::PredictedUse::with_scenery));
    client.restore(0, player, records(player, detail::PredictedUse::owned));
  }

  Module module;
  World world;
  JobPool pool{1};
  Schedule schedule{world, pool, module};
  detail::PredictionCodec codec{module};
  PredictedWorld client{module, codec, 60, {}};
  std::vector<prediction::TypedValue> effects;
};

TEST(PredictionGuide, ItsArcherRunsAndShootsAsOnTheServer) {
  Pair pair(install_movement);
  const Controls controls{1, true};
  const Entity floor =
      pair.world.create(Position{{0, -1.4F, 0}}, physics::Collider{.size = {99, 1, 99}});
  const Entity archer =
      pair.world.create(Position{}, physics::Collider{.shape = physics::ShapeKind::capsule},
                        physics::Character{}, Bow{}, controls);
  pair.start(archer, floor);
  const auto bytes = std::as_bytes(std::span(&controls, 1));
  const prediction::TypedValue input{&component_type<Controls>, {bytes.begin(), bytes.end()}};
  detail::Records predicted;
  for (int tick = 0; tick < 60; ++tick) {
    pair.schedule.tick();
    predicted = pair.client.step({&input, 1}, pair.effects);
  }
  EXPECT_NEAR(pair.world.get<Position>(archer).x, 6, 0.01);
  EXPECT_EQ(predicted.at(archer), pair.records(archer, detail::PredictedUse::owned).at(archer));
  EXPECT_EQ(predicted.size(), 3U) << "the archer and two arrows";
  EXPECT_EQ(pair.effects.size(), 2U);
}

// It takes all that is left, so a second helping shows that the first was undone.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
void dig(Sack& sack, Query<Entity, Ore&> seams, Commands commands) {
  seams.each([&](Entity seam, Ore& ore) {
    sack.held += std::exchange(ore.left, 0);
    if (sack.held == 10) {
      commands.destroy(seam);
    }
  });
  commands.create(Ore{100});
}

void install_mine(Module& module) {
  Prediction prediction = predict<arena_rules>(module);
  prediction.components<Sack>();
  prediction.scenery<Ore>();
  prediction.system<dig>("dig");
}

TEST(PredictedSystems, WhatTheyDoToAnythingButTheirOwnEntitiesIsUndone) {
  Pair pair(install_mine);
  const Entity miner = pair.world.create(Sack{});
  pair.start(miner, pair.world.create(Ore{}));
  for (const int held : {5, 10, 15}) {
    pair.world.set(miner, Sack{held});
    EXPECT_EQ(pair.client.step({}, pair.effects), pair.records(miner, detail::PredictedUse::owned));
  }
}

void weigh(Sack& /*sack*/, Without<Ore> /*unmined*/) {}

TEST(PredictedSystems, OneThatTakesAComponentWhichClientsLackIsRefused) {
  const auto install = [](Module& module) {
    Prediction prediction = predict<arena_rules>(module);
    prediction.components<Sack>();
    prediction.system<weigh>("weigh");
  };
  EXPECT_THAT([&] { const Pair pair(install); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("takes Ore, which clients lack")));
}

constexpr PredictionRules badly_named{.name = "../arena"};
constexpr PredictionRules other_rules{.name = "other"};

TEST(PredictedSystems, RulesMustBeValidAndOnlyOne) {
  Module module;
  EXPECT_THROW(predict<badly_named>(module), Error);
  predict<arena_rules>(module);
  predict<arena_rules>(module);
  EXPECT_THROW(predict<other_rules>(module), Error);
}

}  // namespace
}  // namespace orrery::test
