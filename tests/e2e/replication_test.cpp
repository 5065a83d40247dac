// Views, seats and a slow link, with the real server and the client library.
#include <cmath>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <orrery/client/client.hpp>

#include "e2e/process.hpp"
#include "e2e/throttling_proxy.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using namespace std::chrono_literals;
using client::Address;
using client::Client;

void await_in_step(Client& client) {
  await("the client to be in step", [&] { return client.poll(100ms) && client.in_step(); });
}

// The entities within a few metres of (place, place).
std::vector<std::uint64_t> ids_near(const Client& client, double place) {
  std::vector<std::uint64_t> ids;
  client.replica().each([&](client::EntityView entity) {
    const auto near = [&](std::string_view axis) {
      return std::abs(entity.number("Position", axis).value_or(0) - place) < 3;
    };
    if (near("x") && near("z")) {
      ids.push_back(entity.id());
    }
  });
  EXPECT_FALSE(ids.empty()) << "nothing is near " << place;
  return ids;
}

// The age in ticks of the freshest of these entities.
std::uint64_t age_of(const Client& client, const std::vector<std::uint64_t>& ids,
                     std::uint64_t now) {
  std::uint64_t newest = 0;
  for (const std::uint64_t id : ids) {
    const auto entity = client.replica().find(id);
    newest = std::max(newest, entity ? entity->tick() : 0);
  }
  return now - std::min(now, newest);
}

TEST(SlowLink, OnATenthOfItsBandwidthAClientStaysFreshAtItsCentreAndLaterCatchesUp) {
  const Server server({"swarm", "--set", "movers=16000"});
  ThrottlingProxy proxy(server.port());
  Client slow(Address::parse(proxy.address()), "slow", {.views = {{8, 8, 1000, 1000}}});
  await_in_step(slow);
  // Chosen once: searching at every snapshot would make the other client a slow one too.
  const auto centre = ids_near(slow, 8);
  const auto low_edge = ids_near(slow, -56);
  const auto high_edge = ids_near(slow, 56);
  Client other(Address::parse(server.address()), "other");
  await_in_step(other);

  // The link's rate goes by what the other client gets, so a busy machine slows both alike.
  constexpr int settling = 160;
  constexpr int watched = 60;
  int fresh = 0;
  int stale_edge = 0;
  int undisturbed = 0;
  for (int snapshot = 0; snapshot < settling + watched; ++snapshot) {
    const client::Statistics before = other.statistics();
    const std::uint64_t last_tick = other.replica().tick();
    await("a snapshot", [&] {
      slow.poll(0ms);
      return other.poll(5ms);
    });
    proxy.allow(
        static_cast<std::int64_t>(other.statistics().bytes_received - before.bytes_received) / 10);
    const std::uint64_t now = other.replica().tick();
    if (snapshot >= settling) {
      fresh += age_of(slow, centre, now) <= 60 ? 1 : 0;
      stale_edge += age_of(slow, low_edge, now) > 60 || age_of(slow, high_edge, now) > 60 ? 1 : 0;
      const std::uint64_t snapshots = other.statistics().snapshots - before.snapshots;
      undisturbed += other.in_step() && now - last_tick == 3 * snapshots ? 1 : 0;
    }
  }
  EXPECT_GT(fresh, watched * 9 / 10);
  EXPECT_GT(stale_edge, watched / 2);
  EXPECT_GT(undisturbed, watched * 9 / 10);

  proxy.allow(INT64_MAX);
  await_in_step(slow);
  EXPECT_GE(slow.replica().tick(), other.replica().tick());
  EXPECT_EQ(slow.replica().size(), 16000U);
  EXPECT_EQ(slow.statistics().desyncs + other.statistics().desyncs, 0U);
  EXPECT_EQ(server.status("clients"), 2U);
}

TEST(LiveClient, ItMovesItsViewWithinTheOperatorsLimitAndKnowsTheServersTime) {
  const Server server({"swarm", "--set", "movers=10000", "--max-view", "20", "--cell-size", "4"});
  Client client(Address::parse(server.address()), "test", {.views = {}});
  await_in_step(client);
  EXPECT_EQ(client.replica().size(), 0U);
  EXPECT_THROW(client.set_views({{.tier = 9}}), std::invalid_argument);
  client.set_views({{.x = 30}});
  await_in_step(client);
  EXPECT_THAT(client.replica().size(), testing::AllOf(testing::Gt(400U), testing::Lt(800U)));
  client.replica().each([](client::EntityView entity) {
    EXPECT_NEAR(entity.number("Position", "x").value_or(0), 30, 15);
  });
  await("the clock to agree with a snapshot", [&] {
    return client.poll(100ms) &&
           std::abs(client.server_tick() - static_cast<double>(client.replica().tick()) - 1) <
               1.5 &&
           client.server_tick() != std::floor(client.server_tick());
  });

  Process viewer({"orrery-viewer", server.address(), "--dump", "/dev/null"});
  EXPECT_EQ(viewer.wait(), 1);
  EXPECT_THAT(viewer.err(), testing::HasSubstr("--max-view is too small"));
}

TEST(LiveClient, TheSpectatorsSeatInASceneOpensItsTeamsSecretsAlone) {
  const Scratch scratch;
  const Server server({scratch.write("seats.toml", R"(
modules = []

[entities.seat]
Spectators = {}
Seat = { teams = 1 }

[entities.friend]
Position = { x = 1 }
Audience = { teams = 1 }

[entities.spy]
Position = { x = 2 }
Audience = { teams = 2 }
)")});
  Client client(Address::parse(server.address()), "test");
  await_in_step(client);
  EXPECT_EQ(client.replica().size(), 1U);
  client.replica().each(
      [](client::EntityView entity) { EXPECT_EQ(entity.number("Position", "x"), 1); });
}

TEST(Bots, WithAViewEachGetsOnlyItsPartOfTheWorldInUnderOneAndAHalfBytesAMover) {
  const Server server({"swarm", "--set", "movers=16000"});
  const auto bytes_per_snapshot = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(),
                 {"orrery-bots", server.address(), "--count", "2", "--duration", "3"});
    Process bots(flags);
    EXPECT_EQ(bots.wait(), 0) << bots.err();
    const nlohmann::json report = nlohmann::json::parse(bots.out());
    return report["bytes"].get<double>() / report["snapshots"].get<double>();
  };
  EXPECT_THAT(bytes_per_snapshot({"--view", "8"}),
              testing::AllOf(testing::Gt(200), testing::Lt(3000)));

  Client client(Address::parse(server.address()), "test");
  for (int snapshot = 0; snapshot < 3; ++snapshot) {
    await_in_step(client);
  }
  const std::uint64_t bytes = client.statistics().bytes_received;
  const std::uint64_t tick = client.replica().tick();
  await("a second of snapshots",
        [&] { return client.poll(100ms) && client.replica().tick() >= tick + 60; });
  EXPECT_LE(client.statistics().bytes_received - bytes,
            (client.replica().tick() - tick) / 3 * 16000 * 3 / 2);
}

}  // namespace
}  // namespace orrery::test
