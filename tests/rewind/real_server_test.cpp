// The range as a real server on the loopback address, played by a client that writes its own
// frames.
#include <csignal>

#include <gmock/gmock.h>

#include "server/persistence/kept_server.hpp"
#include "support/frames.hpp"

namespace orrery::test {
namespace {

/// It gives no echo, so however slow the machine is, its round trip counts as none.
class RawMarksman {
 public:
  explicit RawMarksman(const Listening& server)
      : socket_(RawSocket::connect(
            static_cast<std::uint16_t>(server.number_after("clients on 127.0.0.1:")))) {
    send(protocol::Hello{});
    send(protocol::Join{});
    await("its admission", [this] {
      heard_.receive(bytes_of(socket_.read_available()));
      return !heard_.all<protocol::Admitted>().empty();
    });
    structs_ = heard_.all<protocol::Welcome>().at(0).structs;
  }

  /// It fires, and walks as far as it can.
  void input(std::uint64_t tick, std::uint64_t seen, std::uint8_t fraction) {
    const protocol::Struct aim{"Aim", {{"shot", tick}, {"x", 1.5}, {"walk", 1000.0}}};
    send(protocol::Input{
        tick, seen, {protocol::to_value(aim, protocol::Use::input, structs_)}, fraction});
  }

  void point() {
    const protocol::Struct order{"Point", {{"x", 1.5}}};
    send(protocol::Commands{++commands_,
                            {protocol::to_value(order, protocol::Use::command, structs_)}});
  }

  [[nodiscard]] std::uint64_t entity() const {
    return heard_.all<protocol::Admitted>().at(0).entity;
  }

 private:
  template <class Message>
  void send(const Message& message) const {
    socket_.send(protocol::Bytes(protocol::encode(message)));
  }

  RawSocket socket_;
  Transcript heard_;
  std::vector<protocol::StructSchema> structs_;
  std::uint64_t commands_ = 0;
};

class RealRange : public testing::Test {
 protected:
  [[nodiscard]] Listening start() const {
    return Listening({"test-range-server", "run", "--data-dir", directory, "--sync-interval", "5",
                      "--hash-interval", "0"});
  }

  static void kill_once_durable(Listening& server, std::uint64_t tick) {
    await("a durable tick", [&] { return server.status().at("durable_tick") >= tick; });
    server.signal(SIGKILL);
    EXPECT_EQ(server.wait(), 128 + SIGKILL) << server.err();
  }

  /// It replays from the start, which checks every hash that the server recorded.
  nlohmann::json replayed_card(std::uint64_t player) {
    report = report_from({"test-range-server", "replay", directory, "--from-tick", "0", "--threads",
                          "2", "--dump", scratch.path("dump")});
    const std::string dump = scratch.read("dump");
    const std::size_t line = dump.find(R"({"id": ")" + std::to_string(player) + '"');
    return nlohmann::json::parse(dump.substr(line, dump.find('\n', line) - line)).at("Card");
  }

  Scratch scratch;
  std::string directory = scratch.path("world");
  nlohmann::json report;
};

TEST_F(RealRange, AClientThatLiesAboutItsTicksAndFloodsMovesNoFasterAndRewindsNoFurther) {
  Listening server = start();
  server.await_tick(40);
  RawMarksman liar(server);
  const std::uint64_t now = server.status().at("tick");
  for (std::uint64_t round = 0; round < 20; ++round) {
    for (std::uint64_t tick = 1; tick < now + 100; ++tick) {
      liar.input(tick, std::array{std::uint64_t{0}, UINT64_MAX, now}.at(tick % 3), 255);
    }
  }
  liar.input(UINT64_MAX >> 33, 0, 0);
  kill_once_durable(server, server.status().at("tick").get<std::uint64_t>() + 60);

  const nlohmann::json card = replayed_card(liar.entity());
  EXPECT_GT(card.at("walked"), 0);
  EXPECT_LE(card.at("walked"), card.at("ticks_played"));
  EXPECT_LE(card.at("shots"), card.at("ticks_played"));
  EXPECT_EQ(card.at("furthest"), 18) << "two snapshots and 0.2 s";
}

TEST_F(RealRange, AMatchWithRewoundShotsAndAKillReplaysAndVerifies) {
  for (int life = 0; life < 2; ++life) {
    Listening server = start();
    if (life != 0) {
      server.await_err("with the hash " + report.at("hash").get<std::string>());
    }
    server.await_tick(20);
    RawMarksman ann(server);
    const std::uint64_t now = server.status().at("tick");
    for (std::uint64_t tick = now + 1; tick <= now + 100; ++tick) {
      ann.input(tick, tick - 12, static_cast<std::uint8_t>(tick * 37));
    }
    for (std::uint64_t later = 10; later <= 100; later += 10) {
      server.await_tick(now + later);
      ann.point();
    }
    kill_once_durable(server, now + 110);

    const nlohmann::json card = replayed_card(ann.entity());
    EXPECT_GT(card.at("hits"), 0);
    EXPECT_LT(card.at("hits"), card.at("shots"));
    EXPECT_GT(card.at("furthest"), 11);
  }
  Process verify({"test-range-server", "verify", "--recording", directory});
  EXPECT_EQ(verify.wait(), 0) << verify.err();
  Process list({"test-range-server", "replay", directory, "--list"});
  EXPECT_EQ(list.wait(), 0);
  EXPECT_THAT(list.out(), testing::HasSubstr(R"("allowed_ticks": 18)"));
}

}  // namespace
}  // namespace orrery::test
