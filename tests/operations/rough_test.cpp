// Peers and circumstances that are as awkward as they can be. A well-behaved player looks on
// throughout, and must keep its connection and its snapshots.
#include <atomic>
#include <csignal>
#include <thread>

#include <orrery/protocol/messages.hpp>

#include "site.hpp"
#include "support/frames.hpp"

namespace orrery::test {
namespace {

/// It plays on a thread of its own.
class Bystander {
 public:
  explicit Bystander(const Site& site)
      : thread_([this, &site](const std::stop_token& stop) {
          try {
            client::Options options = player_in();
            options.retry_for = 0ms;
            options.views = {{.width = 32, .depth = 32}};
            for (Client own = site.connect(options); !stop.stop_requested();) {
              snapshots_ += own.poll(10ms) ? 1 : 0;
              EXPECT_EQ(own.statistics().desyncs, 0U);
            }
          } catch (const std::exception& error) {
            ADD_FAILURE() << "the bystander: " << error.what();
          }
        }) {
    await_snapshots(1);
  }

  /// Does the deed again and again, until it has had that many more.
  void await_snapshots(int count, const std::function<void()>& deed = {}) const {
    await("the bystander's snapshots", [&, goal = snapshots_ + count] {
      if (deed) {
        deed();
      }
      return snapshots_ >= goal;
    });
  }

 private:
  std::atomic<int> snapshots_ = 0;
  std::jthread thread_;
};

Site small_heroes(std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"heroes", "--set", "heroes=100", "--set", "targets=2000"});
  return Site(std::move(flags), "orrery-server");
}

template <class Message>
std::string wire_text(const Message& message) {
  const protocol::Frame frame = protocol::encode(message);
  return {reinterpret_cast<const char*>(frame.data()), frame.size()};
}

/// A peer that sends as fast as its socket will take, and throws away all that comes back.
class Flooder {
 public:
  Flooder(const Site& site, std::string opening, std::function<std::string()> next)
      : socket_(RawSocket::connect(site.port())),
        unsent_(std::move(opening)),
        next_(std::move(next)) {}

  void operator()() {
    for (int turn = 0; turn < 1000; ++turn) {
      unsent_ = unsent_.empty() ? next_() : unsent_;
      unsent_.erase(0, socket_.send_some(unsent_));
    }
    heard_.receive(bytes_of(socket_.read_available()));
  }

  [[nodiscard]] const Transcript& heard() const { return heard_; }

 private:
  RawSocket socket_;
  std::string unsent_;
  std::function<std::string()> next_;
  Transcript heard_;
};

TEST(RoughPeer, ThatSendsAByteASecondIsSentAway) {
  const Site site = small_heroes({"--handshake-timeout", "2.5"});
  const Bystander bystander(site);
  const RawSocket socket = RawSocket::connect(site.port());
  for (const char byte : wire_text(protocol::Hello{}).substr(0, 3)) {
    socket.send(std::string(1, byte));
    bystander.await_snapshots(15);
  }
  Transcript heard;
  heard.receive(bytes_of(socket.read_to_end()));
  EXPECT_EQ(heard.farewell(), protocol::Reason::truncated);
}

TEST(RoughPeer, ThatIsGoneWithoutAWordIsForgotten) {
  const Site site = small_heroes({"--grace", "0"});
  const Bystander bystander(site);
  const RawSocket socket = RawSocket::connect(site.port());
  socket.send(wire_text(protocol::Hello{}) + wire_text(protocol::Join{}));
  await("it to join", [&] { return site.status("players") == 2; });
  await("it to be forgotten", [&] { return site.status("players") == 1; });
  EXPECT_EQ(site.status("clients"), 1U);
  bystander.await_snapshots(5);
}

TEST(RoughPeer, ThatFloodsCommandsIsServedAtItsRateOrSentAwayIfItWillNotWait) {
  const Site site = small_heroes();
  const Bystander bystander(site);
  const std::uint64_t first_tick = site.status("tick");
  std::uint64_t answered = 0;
  client::Options options = player_in();
  options.on_answer = [&](const protocol::Answer& /*answer*/) { ++answered; };
  Client eager = site.connect(options);
  for (int count = 0; count < 10'000; ++count) {
    eager.send({"PlaceTarget"});
  }
  bystander.await_snapshots(30, [&] { eager.poll(0ms); });
  EXPECT_GT(answered, 0U);
  EXPECT_LE(answered, 100 + ((site.status("tick") - first_tick) * 100 / 60));

  const protocol::Value place =
      protocol::to_value({"PlaceTarget"}, protocol::Use::command, eager.server().structs);
  std::uint64_t sent = 0;
  bool admitted = false;
  Flooder flood(site, wire_text(protocol::Hello{.views = {}}) + wire_text(protocol::Join{}),
                [&] { return admitted ? wire_text(protocol::Commands{++sent, {place}}) : ""; });
  await("it to be sent away", [&] {
    flood();
    admitted = !flood.heard().all<protocol::Admitted>().empty();
    return flood.heard().farewell().has_value();
  });
  EXPECT_EQ(flood.heard().farewell(), protocol::Reason::too_large);
  bystander.await_snapshots(5);
}

TEST(RoughPeer, ThatAsksForANewViewOfTheWholeWorldInEveryFrameIsKeptToItsRate) {
  const Site site = small_heroes();
  const Bystander bystander(site);
  std::uint32_t serial = 0;
  Flooder flood(site, wire_text(protocol::Hello{}), [&] {
    const auto tier = static_cast<std::uint8_t>(++serial % protocol::tier_count);
    return wire_text(protocol::SetViews{serial, {{.tier = tier}}}) + wire_text(protocol::Resync{});
  });
  const std::uint64_t first_tick = site.status("tick");
  bystander.await_snapshots(40, std::ref(flood));
  const std::size_t snapshots = flood.heard().all<protocol::Snapshot>().size();
  EXPECT_GT(snapshots, 0U);
  EXPECT_LE(snapshots, site.status("tick") - first_tick);
  EXPECT_GT(serial, 1000U);
}

TEST(RoughPeer, AThousandThatJoinAtOnceAreAllLetIn) {
  const Site site = small_heroes();
  const Bystander bystander(site);
  const Scratch scratch;
  const Process crowd(
      {"orrery-bots", site.address(), "--count", "1000", "--duration", "100", "--script",
       scratch.write("join.lua", "bot.connect{join = {}, view = false} bot.wait(100)")});
  await("all to join", [&] { return site.status("players") == 1001; });
  bystander.await_snapshots(10);
}

TEST(RoughPeer, AServerThatSendsNonsenseEndsOnlyTheConnection) {
  const std::string welcome =
      wire_text(protocol::Welcome{.tick_rate = 60, .ticks_per_snapshot = 3});
  for (const std::string& nonsense :
       {std::string(64, '\xff'), std::string("\x08\0\0\0nonsense", 12), welcome,
        wire_text(protocol::Admitted{})}) {
    const RawSocket port = RawSocket::reserve_port();
    port.listen();
    std::optional<RawSocket> link;
    const std::jthread liar([&] { link.emplace(port.accept()).send(welcome + nonsense); });
    EXPECT_THAT(
        [&] {
          Client own({"127.0.0.1", port.port()}, "test");
          poll_to_the_end(own);
        },
        testing::ThrowsMessage<client::ConnectionError>(testing::Not(HasSubstr("no answer"))));
  }
}

TEST(Overload, AWorldTooHeavyForItsRateSlowsDownSaysSoAndCanBeReached) {
  const Site site({"rotation", "--set", "cubes=100000", "--tick-rate", "1000", "--threads", "1",
                   "--simd", "scalar", "--snapshot-rate", "1000"},
                  "orrery-server");
  Client watcher = site.connect();
  await("a warning", [&] {
    watcher.poll(10ms);
    return site.err().find("fell behind real time") != std::string::npos;
  });
  EXPECT_GT(site.status("dropped_ticks"), 0U);
  EXPECT_EQ(site.ask("GET /healthz").status, 200);
  EXPECT_EQ(site.ask("GET /api/systems").status, 200);
  await("a snapshot", [&] { return watcher.poll(10ms); });
}

TEST(Overload, AServerThatWasStoppedForTenSecondsKeepsItsClientsAndDropsTheTicks) {
  const Site site = small_heroes();
  const Bystander bystander(site);
  // This one owes the server an echo when it is stopped, and sends it meanwhile.
  const RawSocket slow = RawSocket::connect(site.port());
  slow.send(wire_text(protocol::Hello{.views = {}}));
  await("it to be greeted", [&] { return site.status("clients") == 2; });
  site.signal(SIGSTOP);
  std::this_thread::sleep_for(10s);
  slow.send(wire_text(protocol::Ack{}));
  site.signal(SIGCONT);

  bystander.await_snapshots(10);
  EXPECT_EQ(site.status("clients"), 2U);
  EXPECT_GE(site.status("dropped_ticks"), 570U);
  EXPECT_EQ(site.ask("GET /healthz").status, 200);
}

}  // namespace
}  // namespace orrery::test
