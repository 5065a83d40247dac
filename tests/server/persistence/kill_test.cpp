// ORRERY_KILLS says how often the server is killed, and ORRERY_KILL_SEED chooses the moments.
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

#include <orrery/ecs/random.hpp>

#include "server/persistence/kept_server.hpp"
#include "server/players/game.hpp"

namespace orrery::test {
namespace {

using std::chrono::milliseconds;

std::uint64_t from_environment(const char* name, std::uint64_t usual) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : usual;
}

/// Its command number n adds 100 + n. Each connection is a new Client, which has nothing to send
/// again, so that whatever the server has lost stays lost.
struct Bot {
  std::unique_ptr<client::Client> client;
  std::uint64_t entity = 0;
  std::string token;
  std::uint64_t durable = 0;

  void connect(const client::Address& address) {
    client::Options options{.resume = token, .retry_for = milliseconds(0)};
    if (token.empty()) {
      options.join.emplace();
    }
    client = std::make_unique<client::Client>(address, "bot", options);
    EXPECT_TRUE(token.empty() || client->entity() == entity);
    EXPECT_GE(client->last_command(), durable);
    entity = client->entity();
    token = client->resume_token();
  }

  void play() {
    client->send({"Add", {{"amount", 101 + client->last_command()}}});
    client->send_input({{"Push", {{"x", 0.5}}}});
    client->poll(milliseconds(1));
    durable = std::max(durable, client->durable_command());
  }

  /// Checks the bot against the dump of the world that was recovered.
  void find_in(const std::string& dump) {
    const std::size_t line = dump.find(R"({"id": ")" + std::to_string(entity) + '"');
    if (line == std::string::npos) {
      EXPECT_EQ(durable, 0U);
      *this = {};
      return;
    }
    const auto player = nlohmann::json::parse(dump.substr(line, dump.find('\n', line) - line));
    const std::uint64_t count = player.at("Player").at("last_command");
    EXPECT_GE(count, durable);
    std::uint64_t digest = 0;
    for (std::uint32_t number = 1; number <= count; ++number) {
      digest = game::digest_after(digest, 100 + number);
    }
    if (count != 0) {
      EXPECT_EQ(player.at("Tally"), nlohmann::json({{"count", count}, {"digest", digest}}));
    }
  }
};

class Kills : public testing::Test {
 protected:
  // Checkpoints and hashes are frequent, so that kills fall in the middle of them too.
  [[nodiscard]] Listening start() const {
    return Listening({"test-game-server",
                      "run",
                      "--data-dir",
                      directory,
                      "--tick-rate",
                      "200",
                      "--snapshot-rate",
                      "100",
                      "--sync-interval",
                      "5",
                      "--checkpoint-interval",
                      "0.05",
                      "--hash-interval",
                      "0",
                      "--keep-checkpoints",
                      "6",
                      "--grace",
                      "3600",
                      "--command-rate",
                      "10000"});
  }

  [[nodiscard]] nlohmann::json replay(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"test-game-server", "replay", directory});
    return report_from(std::move(flags));
  }

  void play_until_killed(Listening& server, milliseconds life) {
    for (Bot& bot : bots) {
      bot.connect(server.address());
    }
    await("a first durable command", [this] {
      std::ranges::for_each(bots, &Bot::play);
      return bots.front().durable != 0;
    });
    for (const auto end = std::chrono::steady_clock::now() + life;
         std::chrono::steady_clock::now() < end;) {
      std::ranges::for_each(bots, &Bot::play);
    }
    kill(server);
    for (Bot& bot : bots) {
      bot.client.reset();
    }
  }

  static void kill(Listening& server) {
    server.signal(SIGKILL);
    EXPECT_EQ(server.wait(), 128 + SIGKILL) << server.err();
  }

  Scratch scratch;
  std::string directory = scratch.path("world");
  std::array<Bot, 3> bots;
};

TEST_F(Kills, TheServerAlwaysComesBackWithEveryDurableCommandAndTheHashOfAReplay) {
  Random random(from_environment("ORRERY_KILL_SEED", 1));
  const std::uint64_t kills = from_environment("ORRERY_KILLS", 20);
  nlohmann::json replayed;
  for (std::uint64_t round = 0; round < kills && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    if (round % 4 == 1) {
      Listening recovering = start();
      std::this_thread::sleep_for(std::chrono::microseconds(random.below(30'000)));
      kill(recovering);
      replayed = replay({"--from-tick", "0"});
    }
    Listening server = start();
    if (round != 0) {
      EXPECT_EQ(server.number_after("resumed at tick "), replayed.at("tick"));
      server.await_err("with the hash " + replayed.at("hash").get<std::string>());
    }
    play_until_killed(server, milliseconds(random.below(200)));

    // This also checks every hash that the server recorded while it ran.
    replayed = replay({"--from-tick", "0", "--threads", "3", "--dump", scratch.path("dump")});
    for (Bot& bot : bots) {
      bot.find_in(scratch.read("dump"));
    }
  }
  std::cout << bots[0].durable + bots[1].durable + bots[2].durable << " durable commands\n";
}

}  // namespace
}  // namespace orrery::test
