// Drives colyseus.cjs in a Node process, with the very positions that Orrery replicates.
#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <orrery/ecs/position.hpp>
#include <orrery/ecs/query.hpp>

#include "replicator.hpp"

namespace orrery::bench {
namespace {

class Colyseus final : public Replicator {
 public:
  using Replicator::Replicator;
  Colyseus(const Colyseus&) = delete;
  Colyseus& operator=(const Colyseus&) = delete;

  ~Colyseus() override {
    close(socket_);
    if (node_ != 0) {
      waitpid(node_, nullptr, 0);
    }
  }

  bool start(std::vector<std::string> arguments) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw std::system_error(errno, std::generic_category(), "socketpair");
    }
    socket_ = ends[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    std::vector<char*> words(arguments.size() + 1);
    std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
    setenv("NODE_PATH", ORRERY_NODE_MODULES, 1);
    const int error = posix_spawnp(&node_, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error == 0) {
      request('s');
    }
    return error == 0;
  }

 private:
  void snapshot() override { std::tie(cpu_seconds, bytes) = request('s'); }
  std::uint64_t mistakes() override { return static_cast<std::uint64_t>(request('c').first); }

  std::pair<double, double> request(char kind) {
    std::string message(1, kind);
    Query<const Position>(swarm().world()).each([&](const Position& position) {
      const auto place = std::bit_cast<std::array<char, 8>>(std::array{position.x, position.z});
      message.append(place.data(), place.size());
    });
    bool alive = send(socket_, message.data(), message.size(), MSG_NOSIGNAL) == std::ssize(message);
    std::string line;
    for (char letter = 0; alive && letter != '\n'; line += letter) {
      alive = read(socket_, &letter, 1) == 1;
    }
    std::pair<double, double> answer;
    if (!alive || !(std::istringstream(line) >> answer.first >> answer.second)) {
      throw std::runtime_error("the Colyseus peer failed: " + line);
    }
    return answer;
  }

  int socket_ = -1;
  pid_t node_ = 0;
};

}  // namespace

std::shared_ptr<Replicator> colyseus(std::size_t movers, bool quantised,
                                     std::span<const protocol::View> views) {
  if (!std::filesystem::exists(ORRERY_NODE_MODULES "/@colyseus/schema")) {
    return nullptr;
  }
  std::vector<std::string> arguments{"node", ORRERY_COLYSEUS, std::to_string(movers),
                                     quantised ? "quantized" : "float32"};
  for (const protocol::View& view : views) {
    arguments.push_back(fmt::format("{},{},{}", view.x, view.z, view.width));
  }
  auto peer = std::make_shared<Colyseus>(movers);
  return peer->start(std::move(arguments)) ? peer : nullptr;
}

}  // namespace orrery::bench
