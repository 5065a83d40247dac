#include <csignal>

#include <gmock/gmock.h>

#include <orrery/client/client.hpp>

#include "e2e/process.hpp"
#include "e2e/raw_socket.hpp"
#include "support/frames.hpp"
#include "support/throws.hpp"

namespace orrery::test {
namespace {

using namespace protocol;
using namespace std::chrono_literals;
using namespace std::string_view_literals;
using client::Address;
using client::Client;

void await_snapshots(Client& client, std::uint64_t count) {
  const std::uint64_t goal = client.statistics().snapshots + count;
  await("snapshots", [&] { return client.poll(100ms) && client.statistics().snapshots >= goal; });
}

std::optional<Reason> farewell_to(const RawSocket& socket) {
  Transcript transcript;
  transcript.receive(bytes_of(socket.read_to_end()));
  return transcript.farewell();
}

TEST(Network, ABadPeerIsToldWhyAndDisturbsNoOther) {
  const Server server;
  Client good(Address::parse(server.address()), "good");
  const auto farewell_after = [&](Bytes bytes) {
    const RawSocket socket = RawSocket::connect(server.port());
    socket.send(bytes);
    socket.finish_sending();
    await_snapshots(good, 1);
    return farewell_to(socket);
  };
  EXPECT_EQ(farewell_after(bytes_of("\x08\0\0\0garbage!"sv)), Reason::malformed);
  EXPECT_EQ(farewell_after(bytes_of("\x40\0\0\0half"sv)), Reason::truncated);
  EXPECT_EQ(farewell_after(bytes_of(std::string(100'000, '\xff'))), Reason::too_large);
  EXPECT_EQ(farewell_after(encode(Hello{2, 2, "evil\nname"})), Reason::wrong_version);
  server.await_err(R"(protocol version 2, and the server 1 (evil\x0aname))");

  await_snapshots(good, 3);
  EXPECT_EQ(good.statistics().desyncs, 0U);
  EXPECT_EQ(good.replica().size(), 5500U);
  EXPECT_EQ(server.status("clients"), 1U);
}

TEST(Network, AClientThatStopsReadingIsDroppedWhileOthersGoOn) {
  const Server server;
  Client good(Address::parse(server.address()), "good");
  const RawSocket stalled = RawSocket::connect(server.port());
  stalled.send(encode(Hello{.client = "stalled"}));
  await("the second client", [&] { return server.status("clients") == 2; });
  await("the drop", [&] {
    await_snapshots(good, 2);
    return server.status("clients") == 1;
  });
  server.await_err("the client gave no sign of reading for 10 s (stalled)");
  EXPECT_EQ(good.statistics().desyncs, 0U);
  EXPECT_THAT(server.err(),
              testing::ContainsRegex("tick ms p50 .* 5500 entities . 2 clients . .* MB/s"));
}

TEST(Network, AClientPastTheLimitIsRefusedUntilThereIsRoom) {
  const Server server({"--max-clients", "1"});
  const Address address = Address::parse(server.address());
  {
    const Client first(address, "first");
    EXPECT_THROWS(Client(address, "second"), "at its limit of 1 clients");
  }
  await("the first to leave", [&] { return server.status("clients") == 0; });
  EXPECT_EQ(Client(address, "third").server().scene, "heroes");
}

TEST(Network, TheHandshakeAndTheSnapshotsFollowTheFlags) {
  const Server server({"--tick-rate", "100", "--snapshot-rate", "15", "--set", "targets=10"});
  Client client(Address::parse(server.address()), "test");
  EXPECT_EQ(client.server().tick_rate, 100U);
  EXPECT_EQ(client.server().ticks_per_snapshot, 7U);
  for (int count = 0; count < 3; ++count) {
    await_snapshots(client, 1);
    EXPECT_EQ(client.replica().tick() % 7, 0U);
  }
  EXPECT_EQ(server.status("entities"), 510U);
  await("the status to catch up", [&] { return server.status("tick") >= client.replica().tick(); });

  const Server other;
  EXPECT_NE(Client(Address::parse(other.address()), "test").server().epoch, client.server().epoch);
}

TEST(Network, SigtermTellsTheClientsAndExitsCleanly) {
  Server server;
  Client client(Address::parse(server.address()), "test");
  const RawSocket idle = RawSocket::connect(server.http_port());
  server.signal(SIGTERM);
  EXPECT_THROWS(await_snapshots(client, 1'000'000), "the server is shutting down");
  EXPECT_EQ(server.wait(), 0);
}

}  // namespace
}  // namespace orrery::test
