// Drives colyseus_rooms.cjs: one Node process is the server, and another has all the players.
#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <thread>

#include "played_rooms.hpp"

namespace orrery::bench {
namespace {

std::vector<std::string> node_command(std::vector<std::string> arguments) {
  const char* node = std::filesystem::exists(ORRERY_NEWER_NODE) ? ORRERY_NEWER_NODE : "node";
  arguments.insert(arguments.begin(),
                   {"/usr/bin/env", "NODE_ENV=production",
                    std::string("NODE_PATH=") + ORRERY_NODE_MODULES, node, ORRERY_COLYSEUS_ROOMS});
  return arguments;
}

/// Waits until it has printed that many lines.
std::string line_of(const test::Process& node, std::ptrdiff_t number) {
  std::string lines;
  try {
    test::await("Colyseus", [&] { return std::ranges::count(lines = node.out(), '\n') >= number; });
  } catch (const std::runtime_error&) {
    throw std::runtime_error("the Colyseus peer failed: " + node.err());
  }
  lines.pop_back();
  return lines.substr(lines.rfind('\n') + 1);
}

class ColyseusRooms final : public PlayedRooms {
 public:
  explicit ColyseusRooms(int rooms)
      : players_(node_command({"players", line_of(server_, 1), std::to_string(rooms)})) {
    std::ignore = line_of(players_, lines_);
  }

  void play_for(std::chrono::milliseconds time) override { std::this_thread::sleep_for(time); }
  [[nodiscard]] const test::Process& server() const override { return server_; }

  double states_received() override {
    players_.signal(SIGUSR2);
    return std::stod(line_of(players_, ++lines_));
  }

  void check() override {
    players_.signal(SIGTERM);
    if (players_.wait() != 0) {
      throw std::runtime_error("a Colyseus player's state is not its room's " + players_.err());
    }
  }

 private:
  test::Process server_{node_command({"server"})};
  test::Process players_;
  std::ptrdiff_t lines_ = 1;
};

}  // namespace

bool has_colyseus_server() {
  return std::filesystem::exists(ORRERY_NODE_MODULES "/@colyseus/core");
}

std::unique_ptr<PlayedRooms> play_on_colyseus(int rooms) {
  return std::make_unique<ColyseusRooms>(rooms);
}

}  // namespace orrery::bench
