#include "e2e/process.hpp"

#include <csignal>
#include <filesystem>
#include <thread>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "e2e/raw_socket.hpp"

namespace orrery::test {
namespace {

std::vector<std::string> run_arguments(const std::string& program, std::vector<std::string> flags) {
  flags.insert(flags.begin(), {program, "run", "--port", "0", "--http-port", "0"});
  return flags;
}

}  // namespace

void await(const std::string& what, const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("gave up waiting for " + what);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

Process::Process(std::vector<std::string> arguments, const std::string& terminal) {
  arguments.front() = std::filesystem::path(ORRERY_BIN) / arguments.front();
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(),
                         [](std::string& text) { return text.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const auto redirect = [&](int descriptor, const std::string& path) {
    posix_spawn_file_actions_addopen(&actions, descriptor, path.c_str(),
                                     O_RDWR | O_CREAT | O_NOCTTY, 0600);
  };
  redirect(STDIN_FILENO, terminal.empty() ? "/dev/null" : terminal);
  redirect(STDOUT_FILENO, terminal.empty() ? scratch_.path("out") : terminal);
  redirect(STDERR_FILENO, scratch_.path("err"));
  const int error =
      posix_spawn(&id_, pointers.front(), &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), arguments.front());
  }
}

Process::~Process() {
  if (!exit_code_) {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
}

int Process::wait() {
  if (!exit_code_) {
    int status = 0;
    await("a program to exit", [&] { return waitpid(id_, &status, WNOHANG) == id_; });
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return *exit_code_;
}

void Process::signal(int number) const {
  if (!exit_code_) {
    kill(id_, number);
  }
}

void Process::await_err(const std::string& part) const {
  await("'" + part + "' on stderr", [&] { return err().find(part) != std::string::npos; });
}

Server::Server(std::vector<std::string> flags, const std::string& program)
    : Process(run_arguments(program, std::move(flags))) {
  await_err("for HTTP on");
  const std::string log = err();
  const std::string address = "127.0.0.1:";
  const auto port_after = [&](const std::string& words) {
    return static_cast<std::uint16_t>(
        std::stoi(log.substr(log.find(address, log.find(words)) + address.size())));
  };
  port_ = port_after("clients on");
  http_port_ = port_after("HTTP on");
}

Server::~Server() {
  signal(SIGTERM);
  try {
    EXPECT_EQ(wait(), 0) << err();
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
}

std::uint64_t Server::status(const std::string& key) const {
  const RawSocket socket = RawSocket::connect(http_port_);
  socket.send("GET /api/status HTTP/1.1\r\n\r\n");
  const std::string response = socket.read_to_end();
  return nlohmann::json::parse(response.substr(response.find("\r\n\r\n"))).at(key);
}

}  // namespace orrery::test
