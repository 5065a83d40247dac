// The yard's predictor against its server, over a link with made-up troubles.
#include <map>
#include <numeric>
#include <set>

#include <gmock/gmock.h>

#include <orrery/ecs/audience.hpp>
#include <orrery/ecs/detail/prediction_codec.hpp>
#include <orrery/ecs/player.hpp>
#include <orrery/ecs/teleport.hpp>
#include <orrery/physics.hpp>
#include <orrery/physics/prediction.hpp>

#include "prediction/calls.hpp"

namespace orrery::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

Vec3 drawn_position(const Match& match) {
  return std::bit_cast<Vec3>(match.drawn_player().position);
}

std::vector<std::uint64_t> shots_heard(const Match& match) {
  std::vector<std::uint64_t> shots;
  for (const auto& [tick, event] : match.events) {
    if (event.name == "Fired") {
      shots.push_back(static_cast<std::uint64_t>(event.number("shot").value()));
    }
  }
  return shots;
}

/// Plays at random for a while. Returns how many states were checked, and how many corrected.
std::pair<std::uint64_t, std::uint64_t> play(Match& match, std::chrono::milliseconds time) {
  const client::PredictionStatus before = match.predictor().status();
  match.stick.reset();
  match.run(time);
  const client::PredictionStatus after = match.predictor().status();
  return {after.checked - before.checked, after.corrected - before.corrected};
}

void expect_at_rest_where_the_server_is(Match& match) {
  const Vec3 truth = match.world().get<Position>(match.player());
  EXPECT_EQ(match.predictor().problem(), "");
  EXPECT_EQ(match.predictor().number(match.player().id(), "Position", "x"), truth.x);
  EXPECT_EQ(match.predictor().number(match.player().id(), "Position", "z"), truth.z);
  EXPECT_EQ(match.predictor().number(match.player().id(), "Launcher", "shots"),
            match.world().get<yard::Launcher>(match.player()).shots);
  EXPECT_LT(length(drawn_position(match) - truth), 1e-3F);
  EXPECT_EQ(match.drawn.size(), 1U);
}

// The pad would never let it rest.
void come_to_rest(Match& match) {
  for (const Entity pad : Query<Entity, With<yard::Pad>>(match.world()).entities()) {
    match.world().destroy(pad);
  }
  match.stick = yard::Stick{};
  match.settle();
}

TEST(Prediction, WithNoOutsideForceALonePlayerIsNeverCorrected) {
  for (const auto round_trip : {0ms, 60ms, 150ms, 400ms}) {
    SCOPED_TRACE(round_trip.count());
    Match match(static_cast<std::uint64_t>(round_trip.count()));
    match.round_trip = round_trip;
    match.settle();
    const auto [checked, corrected] = play(match, 30s);
    EXPECT_GT(checked, 550U);
    EXPECT_EQ(corrected, 0U);
    come_to_rest(match);
    expect_at_rest_where_the_server_is(match);

    std::vector<std::uint64_t> each_once(match.world().get<yard::Launcher>(match.player()).shots);
    std::iota(each_once.begin(), each_once.end(), 1);
    EXPECT_GT(each_once.size(), 50U);
    EXPECT_EQ(shots_heard(match), each_once);
    EXPECT_EQ(match.events.size(), 2 * each_once.size()) << "each rocket bursts once";
  }
}

TEST(Prediction, JitterCorrectsAtMostOneStateInAHundred) {
  Match match(1);
  match.round_trip = 130ms;
  match.jitter = 20ms;
  match.settle();
  const auto [checked, corrected] = play(match, 60s);
  EXPECT_GT(checked, 1100U);
  EXPECT_LE(100 * corrected, checked);
}

TEST(Prediction, APauseANewConnectionAndARestartCorrectNothing) {
  Match match(2);
  match.settle();
  for (const auto trouble : {&Match::reconnect, &Match::restart_server}) {
    EXPECT_EQ(play(match, 2s).second, 0U);
    match.set_paused(true);
    EXPECT_EQ(play(match, 1s).second, 0U);
    match.set_paused(false);
    EXPECT_EQ(play(match, 2s).second, 0U);
    const std::uint64_t corrected = match.predictor().status().corrected;
    (match.*trouble)();
    match.settle();
    EXPECT_EQ(match.predictor().status().corrected, corrected);
  }
  EXPECT_GT(play(match, 2s).first, 30U);
}

void cause_trouble(Match& match, Random& random) {
  const std::chrono::milliseconds time(50 + random.below(1500));
  switch (random.below(6)) {
    case 0:
      match.stall(time);
      break;
    case 1:
      match.reconnect();
      break;
    case 2:
      match.restart_server();
      break;
    case 3:
      match.set_paused(true);
      match.run(time);
      match.set_paused(false);
      break;
    case 4:
      match.world().set(match.player(),
                        Position{{random.uniform(-5, 5), 4, random.uniform(-5, 5)}});
      break;
    default:
      match.round_trip = time / 4;
      match.jitter = time / 32;
  }
}

TEST(Prediction, ItConvergesAfterAnyTrouble) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Match match(seed);
    match.settle();
    for (int round = 0; round < 20; ++round) {
      cause_trouble(match, random);
      play(match, std::chrono::milliseconds(random.below(2000)));
    }
    EXPECT_GT(match.predictor().status().corrected, 0U);
    match.jitter = 0ms;
    come_to_rest(match);
    expect_at_rest_where_the_server_is(match);
    const auto [checked, corrected] = play(match, 3s);
    EXPECT_GT(checked, 50U);
    EXPECT_EQ(corrected, 0U);
  }
}

TEST(Prediction, TheLevelComesWithNoViewAndFollowsThePlayer) {
  Match match(3);
  World& world = match.world();
  world.create(Position{{70.00031F, 1, 20}}, physics::Collider{.size = {1, 8, 30}});
  match.settle();
  match.client().set_views({});
  world.set(match.player(), Position{{15, 1, 20}});
  match.settle();
  const std::uint64_t corrected = match.predictor().status().corrected;
  match.stick = {.x = 1};
  match.run(12s);
  EXPECT_EQ(match.predictor().status().corrected, corrected);
  EXPECT_NEAR(drawn_position(match).x, 69.09, 0.01);
}

TEST(Prediction, ItRollsBackOnlyForADifference) {
  Match match(4);
  match.settle();
  const std::uint64_t repeated = match.predictor().status().repeated;
  match.stick = {.x = 1, .z = 0.3F, .jump = true};
  match.run(3s);
  EXPECT_EQ(match.predictor().status().repeated, repeated);
}

TEST(Prediction, AnInputIsDrawnBeforeTheServerHasIt) {
  Match match(5);
  match.settle();
  match.stick = {.x = 1, .fire = true};
  match.run(60ms);
  EXPECT_GT(drawn_position(match).x, 0.1F);
  EXPECT_EQ(shots_heard(match).size(), 1U);
  EXPECT_EQ(match.world().get<Position>(match.player()).x, 0);
}

TEST(Prediction, ACorrectionIsSmoothedAndATeleportIsNot) {
  Match match(6);
  match.settle();
  float longest_step = 0;
  match.on_frame = [&, last = drawn_position(match)]() mutable {
    const Vec3 now = drawn_position(match);
    longest_step = std::max(longest_step, length(now - std::exchange(last, now)));
  };
  const Vec3 start = match.world().get<Position>(match.player());
  match.world().set(match.player(), Position{start + Vec3{1, 0, 0}});
  match.run(2s);
  EXPECT_LT(longest_step, 0.2F);
  expect_at_rest_where_the_server_is(match);

  match.world().set(match.player(), Position{start});
  match.world().add(match.player(), Teleport{match.world().time().tick});
  match.run(1s);
  EXPECT_NEAR(longest_step, 1, 0.01);
}

TEST(Prediction, ASpawnBecomesTheServersEntityUnderOneKeyThroughRollbacks) {
  Match match(7);
  match.settle();
  match.world().set(match.player(), Position{{50, 1, 50}});
  match.settle();
  std::map<std::uint64_t, std::vector<std::uint64_t>> ids_by_key;
  match.on_frame = [&] {
    // A correction in each state runs the tick of the shot again and again.
    const Vec3 at = match.world().get<Position>(match.player());
    match.world().set(match.player(), Position{at + Vec3{0.001F, 0, 0}});
    for (const client::PredictedEntity& own : match.drawn) {
      if (own.visible && match.predictor().has(own.key, "Rocket")) {
        ids_by_key[own.key].push_back(own.entity);
      }
    }
  };
  match.stick = {.fire = true};
  match.run(50ms);
  match.stick = yard::Stick{};
  match.run(2s);

  ASSERT_EQ(ids_by_key.size(), 1U);
  const std::vector<std::uint64_t>& ids = ids_by_key.begin()->second;
  EXPECT_NEAR(static_cast<double>(ids.size()), 60, 2) << "it is drawn in each frame of its second";
  EXPECT_EQ(ids.front(), 0U);
  EXPECT_EQ(ids.back(), match.world().get<yard::Launcher>(match.player()).latest.id());
  EXPECT_GT(match.predictor().status().corrected, 30U);
  EXPECT_EQ(match.events.size(), 2U) << "one shot and one burst";
}

TEST(Prediction, ASpawnThatTheServerDoesNotMakeVanishes) {
  Match match(8);
  match.settle();
  match.world().set(match.player(), Position{{50, 1, 50}});
  match.world().add<yard::Jammed>(match.player());
  match.settle();
  match.stick = {.fire = true};
  match.run(20ms);
  match.stick = yard::Stick{};
  match.run(60ms);
  EXPECT_EQ(match.drawn.size(), 2U);
  match.run(400ms);
  expect_at_rest_where_the_server_is(match);
}

TEST(Prediction, AShotThatALateInputMovesIsOneEffect) {
  Match match(9);
  match.settle();
  match.stall(200ms);
  match.stick = {.fire = true};
  match.run(170ms);
  match.stick = yard::Stick{};
  match.run(2s);
  EXPECT_GT(match.predictor().status().corrected, 0U);
  EXPECT_EQ(match.world().get<yard::Launcher>(match.player()).shots, 1U);
  EXPECT_EQ(shots_heard(match).size(), 1U);
}

TEST(Prediction, IdsThatOutgrowThePredictorsWorldDoNotDisturbIt) {
  Match match(10);
  match.settle();
  for (int round = 0; round < 4; ++round) {
    match.world().create_many(900, yard::Jammed{});
    EXPECT_EQ(play(match, 2s).second, 0U);
  }
}

TEST(Prediction, NeitherTheSeedNorAHiddenEntityReachesTheClient) {
  Match match(11);
  World& world = match.world();
  const Position place{{1.2345F, 1, 6.54321F}};
  const Entity hidden = world.create(place, physics::Collider{.trigger = true}, Audience{2});
  const Entity child = world.create(Parent{hidden}, physics::Collider{.trigger = true});
  std::string heard;
  match.on_received = [&](const Match::Bytes& bytes) {
    heard.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  const auto has = [&](const auto& value) {
    return heard.find(std::string_view(reinterpret_cast<const char*>(&value), sizeof value)) !=
           std::string::npos;
  };
  Calls calls;
  const auto record = match.on_received;
  calls.listen_to(match);
  match.on_received = [&, decode = match.on_received](const Match::Bytes& bytes) {
    record(bytes);
    decode(bytes);
  };
  const auto is_scenery = [&](Entity entity) {
    return std::ranges::any_of(calls.calls, [&](const Calls::Call& call) {
      const auto* state = std::get_if<protocol::Prediction>(&call);
      return state != nullptr && detail::read_records(state->scenery, 100).contains(entity);
    });
  };
  match.settle();
  EXPECT_EQ(play(match, 3s).second, 0U) << "its random numbers are the server's";
  EXPECT_FALSE(has(Match::secret_seed) || has(place.z) || is_scenery(hidden) || is_scenery(child));

  world.set(match.player(), Seat{2});
  match.run(1s);
  EXPECT_TRUE(has(place.z) && is_scenery(hidden) && is_scenery(child));
}

TEST(Prediction, AClientsPredictorChangesNothingInTheWorld) {
  const auto hash_with = [](const std::string& predictor) {
    Match match(12, yard::install, predictor);
    for (int crate = 0; crate < 20; ++crate) {
      match.world().create(Position{{1, 1 + static_cast<float>(crate), 1}}, physics::Collider{},
                           physics::RigidBody{});
    }
    match.settle();
    match.stick.reset();
    match.run(10s);
    return match.world().hash();
  };
  EXPECT_EQ(hash_with(YARD_PREDICTOR), hash_with(""));
}

constexpr PredictionRules newer_rules{.name = "yard", .version = 4};

void install_unpredicted(Module& module) {
  module.use(physics::install);
  module.components<yard::Pad>();
  accept_join<yard::Name>(module);
}

void install_newer(Module& module) {
  install_unpredicted(module);
  predict<newer_rules>(module);
}

void install_edited(Module& module) {
  yard::install(module);
  module.find("fly").every(2);
}

TEST(Prediction, APredictorOfAnotherVersionIsRefused) {
  const auto expect_refusal = [](void (*module)(Module&), const std::string& message) {
    Match match(1, module);
    EXPECT_THAT([&] { match.settle(); }, ThrowsMessage<std::invalid_argument>(HasSubstr(message)));
  };
  expect_refusal(install_newer, "is version 3 of 'yard', and the server runs version 4 of 'yard'");
  expect_refusal(install_edited, "the server's predicted components or systems differ");
  expect_refusal(install_unpredicted, "has no predicted systems");
  EXPECT_THAT([] { const client::LoadedPredictor missing("nowhere.so"); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("cannot load the predictor")));
}

TEST(Prediction, DamagedDataStopsAPredictorUntilItIsStartedAgain) {
  Calls recorded;
  Match match(13);
  recorded.listen_to(match);
  match.stick.reset();
  match.run(1500ms);

  Random random(13);
  const auto damage = [&](std::string& bytes) {
    if (!bytes.empty() && random.chance(0.2F)) {
      char& byte = bytes[random.below(static_cast<std::uint32_t>(bytes.size()))];
      byte = static_cast<char>(static_cast<unsigned char>(byte) ^ (1U << random.below(8)));
    }
  };
  client::LoadedPredictor predictor(YARD_PREDICTOR);
  std::set<std::string> problems;
  constexpr int rounds = 60;
  for (int round = 0; round <= rounds; ++round) {
    recorded.start(predictor);
    for (Calls::Call call : recorded.calls) {
      if (auto* state = std::get_if<protocol::Prediction>(&call)) {
        if (round != rounds) {
          damage(state->owned);
          damage(state->scenery);
        }
        predictor.receive(*state);
      } else {
        predictor.add_input(std::get<protocol::Input>(call));
      }
      predictor.frame();
    }
    problems.insert(predictor.problem());
  }
  EXPECT_GT(problems.size(), 2U);
  EXPECT_EQ(predictor.problem(), "");
  EXPECT_EQ(predictor.status().tick, match.predictor().status().tick);
}

}  // namespace
}  // namespace orrery::test
