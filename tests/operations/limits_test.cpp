// Each limit that an operator can set, just within it and just past it.
#include <deque>

#include <sys/resource.h>

#include "site.hpp"
#include "support/frames.hpp"

namespace orrery::test {
namespace {

using protocol::Reason;

std::optional<Reason> farewell_on(const RawSocket& socket) {
  Transcript transcript;
  transcript.receive(bytes_of(socket.read_to_end()));
  return transcript.farewell();
}

bool admits_one(const Site& site) {
  return message_of([&] { static_cast<void>(site.connect()); }) == "(nothing was thrown)";
}

TEST(Limit, OnConnectionsFromOneAddress) {
  const Site site({"--max-per-address", "2"});
  {
    const Client first = site.connect();
    const Client second = site.connect();
    EXPECT_THROWS(static_cast<void>(site.connect()), "limit of 2 connections from one address");
    EXPECT_EQ(RawSocket::connect(site.http_port()).read_to_end(), "");
  }
  await("room", [&] { return admits_one(site); });
}

TEST(Limit, OnPlayersFromOneAddressCountsThoseThatMayComeBack) {
  const Site site({"--max-per-address", "3", "--grace", "3600"});
  std::string token;
  const auto visit = [&](const client::Options& options, const std::string& outcome) {
    // The last visitor's connection may not have been seen to close yet.
    await(outcome, [&] {
      return message_of([&] { token = site.connect(options).resume_token(); }).find(outcome) !=
             std::string::npos;
    });
  };
  for (int count = 0; count < 3; ++count) {
    visit(player_in(), "nothing was thrown");
  }
  visit(player_in(), "limit of 3 players from one address");
  await("room", [&] { return admits_one(site); });
  site.connect({.resume = token}).leave();
  visit(player_in(), "nothing was thrown");
}

TEST(Limit, OneAddressCannotHoldEveryPlaceOnTheHttpPort) {
  const Site site({"--http-timeout", "600"});
  const RawSocket modest = RawSocket::connect(site.http_port(), 2);
  std::deque<RawSocket> greedy;
  for (int count = 0; count < 300; ++count) {
    greedy.push_back(RawSocket::connect(site.http_port()));
  }
  EXPECT_EQ(site.ask("GET /healthz").status, 200);
  EXPECT_EQ(greedy.front().read_to_end(), "");
  modest.send(request_text("GET /healthz"));
  EXPECT_EQ(Reply(modest.read_to_end()).status, 200);
}

TEST(Limit, OnTheTimeForAHandshakeAndForARequest) {
  const Site site({"--handshake-timeout", "0.2", "--http-timeout", "0.2"});
  const RawSocket silent = RawSocket::connect(site.port());
  const RawSocket slow = RawSocket::connect(site.http_port());
  slow.send("GET /healthz HTT");
  EXPECT_THAT(silent.read_to_end(), HasSubstr("no complete Hello came within 0.2 s"));
  EXPECT_EQ(slow.read_to_end(), "");
}

TEST(Limit, OnTheSizeOfAFrame) {
  const protocol::Frame hello = encode(protocol::Hello{.token = std::string(2000, 'x')});
  for (const auto& [spare, reason] :
       {std::pair(4U, Reason::unauthorised), std::pair(5U, Reason::too_large)}) {
    const Site site({"--max-frame", std::to_string(hello.size() - spare)});
    const RawSocket socket = RawSocket::connect(site.port());
    socket.send(hello);
    EXPECT_EQ(farewell_on(socket), reason);
  }
}

TEST(Limit, OnTheSizeOfARequest) {
  const Site site({"--max-request", "1024"});
  EXPECT_EQ(site.ask("POST /api/entities", "{}" + std::string(1022, ' ')).status, 200);
  EXPECT_EQ(site.ask("POST /api/entities", "{}" + std::string(1023, ' ')).status, 413);
}

TEST(Limit, OnCommandsPerSecond) {
  const Site site({"--command-rate", "6", "--tick-rate", "60"});
  std::vector<std::uint64_t> ticks;
  client::Options options = player_in();
  options.on_answer = [&](const protocol::Answer& answer) { ticks.push_back(answer.tick); };
  Client client = site.connect(options);
  for (int count = 0; count < 12; ++count) {
    client.send({"Add"});
  }
  EXPECT_EQ(tally_of(client), 12);
  EXPECT_NEAR(static_cast<double>(ticks.at(11) - ticks.at(8)), 30, 1);
}

TEST(Limit, OnChangesOfViewPerSecond) {
  const Site site({"--view-rate", "4"});
  Client client = site.connect();
  const auto started = std::chrono::steady_clock::now();
  for (int round = 0; round < 5; ++round) {
    client.set_views({{.x = 1, .width = 9, .depth = 9}});
    client.set_views({{.x = 2, .width = 9, .depth = 9}});
    await("the latest view", [&] { return client.poll(10ms) && client.in_step(); });
  }
  EXPECT_GE(std::chrono::steady_clock::now() - started, 1s);
}

TEST(Limit, RunningOutOfDescriptorsDoesNotStopTheServerAcceptingLater) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "UBSan opens a pipe to check a virtual call, and reports a fault if it cannot";
#endif
  const Site site;
  Client early = site.connect(player_in());
  // It keeps a reserve, so only a limit below what it already has can make accepting fail.
  rlimit usual{};
  ASSERT_EQ(prlimit(site.id(), RLIMIT_NOFILE, nullptr, &usual), 0);
  const rlimit few{3, usual.rlim_max};
  ASSERT_EQ(prlimit(site.id(), RLIMIT_NOFILE, &few, nullptr), 0);
  const RawSocket waiting = RawSocket::connect(site.port());
  site.await_err("cannot accept a connection: Too many open files");
  early.send({"Add"});
  EXPECT_EQ(tally_of(early), 1);
  ASSERT_EQ(prlimit(site.id(), RLIMIT_NOFILE, &usual, nullptr), 0);
  await("room", [&] { return admits_one(site); });
}

}  // namespace
}  // namespace orrery::test
