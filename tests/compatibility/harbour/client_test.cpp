// The harbour through the C++ client: clocks, assets, prediction, datagrams and matches.
#include <algorithm>

#include <gtest/gtest.h>

#include <orrery/client/client.hpp>
#include <orrery/client/interpolation.hpp>
#include <orrery/client/matches.hpp>
#include <orrery/client/predictor.hpp>

#include "e2e/process.hpp"

namespace harbour {
namespace {

namespace client = orrery::client;
namespace protocol = orrery::protocol;
using std::chrono::milliseconds;

constexpr milliseconds minute(60'000);

void poll_until(client::Client& own, const std::function<bool()>& done) {
  orrery::test::await("the client", [&] { return own.poll(milliseconds(5)), done(); });
}

TEST(CompatibleHarbourClient, ItFetchesAnAssetAndPredictsOverDatagrams) {
  const orrery::test::Server server({"harbour", "--udp"}, "harbour-server");
  client::Interpolation interpolation({.max_extrapolation_ticks = 3});
  int toots = 0;
  client::Client own(
      client::Address::parse(server.address()), "compatible",
      {.join = protocol::Fields{{"name", "ann"}},
       .on_snapshot = [&](const client::Replica& replica) { interpolation.record(replica); },
       .on_event = [&](std::uint64_t /*tick*/, const protocol::Struct& /*event*/) { ++toots; },
       .predictor = HARBOUR_PREDICTOR,
       .udp = true});
  own.set_token("");
  EXPECT_TRUE(own.server().predictor == "harbour" && !own.server().prediction.empty());
  const protocol::Welcome::Asset map = own.server().assets.at(0);
  EXPECT_TRUE(map.name == "map" && map.sub_scene.empty());
  EXPECT_EQ(own.fetch_asset(map.sha256, minute).value().size(), map.size);

  client::Predictor& predictor = own.predictor();
  poll_until(own, [&] {
    own.pace_input({{"Stick", {{"x", 1}}}}, own.render_tick());
    return predictor.status().checked > 2 && predictor.has(own.entity(), "Horn") &&
           own.statistics().uses_udp && own.confirmed_input_tick() != 0 &&
           interpolation.newest_tick(own.entity());
  });
  poll_until(own, [&] {
    return own.pace_input_with([](std::uint64_t /*tick*/) {
      return std::vector<protocol::Struct>{{"Stick", {{"toot", true}}}};
    }) != 0;
  });
  // The server cannot have answered that input yet.
  EXPECT_EQ(predictor.number(own.entity(), "Horn", "toots"), 1);
  const std::vector<client::PredictedEntity> frame = predictor.frame();
  const auto self = std::ranges::find(frame, own.entity(), &client::PredictedEntity::entity);
  ASSERT_NE(self, frame.end());
  EXPECT_TRUE(self->visible && self->key != 0 && self->position[0] >= 2 && self->rotation[3] == 1);
  EXPECT_TRUE(self->confirmed_position[2] == 2 && self->confirmed_rotation[3] == 1);
  EXPECT_FALSE(predictor.frame_at(std::chrono::steady_clock::now()).empty());
  const client::PredictionStatus status = predictor.status();
  EXPECT_TRUE(status.tick > status.confirmed_tick && status.tick > status.confirmed_input);
  EXPECT_TRUE(status.corrected <= status.checked && status.repeated <= status.checked * 256);
  EXPECT_EQ(predictor.problem(), "");
  poll_until(own, [&] { return toots != 0; });
  EXPECT_TRUE(own.input_time() > 0 && own.statistics().datagrams != 0 && !own.paused());
  EXPECT_TRUE(own.leave_within(minute));
  EXPECT_GT(protocol::TlsContext::for_client("").expiry(), std::chrono::sys_seconds());
}

TEST(CompatibleHarbourClient, ItWaitsForAPrivateMatchAndHearsOfItsEnd) {
  const orrery::test::Server server({"harbour", "--queue", "race=island:2-2"}, "harbour-server");
  const auto address = client::Address::parse(server.address());
  client::Client ann(address, "ann",
                     {.join = protocol::Fields{},
                      .queue = "race",
                      .party = "",
                      .party_size = 0,
                      .is_private = true,
                      .code = "",
                      .ticket = ""});
  poll_until(ann, [&] { return ann.waiting() && !ann.code().empty(); });
  const client::Client::Waiting waiting = ann.waiting().value();
  EXPECT_TRUE(waiting.waiting == 1 && waiting.needed == 2);
  const client::Client bob(address, "bob",
                           {.join = protocol::Fields{}, .queue = "race", .code = ann.code()});
  poll_until(ann, [&] { return ann.connected() && ann.entity() != 0; });
  EXPECT_TRUE(ann.world().starts_with("race.") && ann.moves() == 0 && !ann.finished());
  ann.send({"Win"});
  try {
    poll_until(ann, [] { return false; });
    FAIL();
  } catch (const client::MatchFinished& end) {
    EXPECT_TRUE(end.reason() == "won" && ann.finished() == "won");
  }
}

}  // namespace
}  // namespace harbour
