// Runs Orrery's programs as a user would. Every wait is for a condition, and has a deadline.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "support/scratch.hpp"

namespace orrery::test {

/// Throws if the condition does not come true within a minute.
void await(const std::string& what, const std::function<bool()>& condition);

/// It is killed, if it still runs, when this is destroyed.
class Process {
 public:
  /// The first argument is a program's path, from the build's bin/. Given the path of a terminal,
  /// it uses that for its input and output.
  explicit Process(std::vector<std::string> arguments, const std::string& terminal = "");
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// The exit code, or 128 plus the signal that ended it.
  int wait();
  void signal(int number) const;
  [[nodiscard]] pid_t id() const { return id_; }

  [[nodiscard]] std::string out() const { return scratch_.read("out"); }
  [[nodiscard]] std::string err() const { return scratch_.read("err"); }
  void await_err(const std::string& part) const;

 private:
  Scratch scratch_;
  pid_t id_ = 0;
  std::optional<int> exit_code_;
};

/// `orrery-server run` on free ports of the loopback address.
class Server : public Process {
 public:
  explicit Server(std::vector<std::string> flags = {},
                  const std::string& program = "orrery-server");
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  /// Fails the test unless it stops cleanly, which is also how a sanitizer's report is noticed.
  ~Server();

  [[nodiscard]] std::uint16_t port() const { return port_; }
  [[nodiscard]] std::uint16_t http_port() const { return http_port_; }
  [[nodiscard]] std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  /// A number from /api/status.
  [[nodiscard]] std::uint64_t status(const std::string& key) const;

 private:
  std::uint16_t port_ = 0;
  std::uint16_t http_port_ = 0;
};

}  // namespace orrery::test
