// Real servers on a real data directory.
#pragma once

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <orrery/client/client.hpp>

#include "e2e/process.hpp"
#include "e2e/raw_socket.hpp"

namespace orrery::test {

/// Unlike Server, it may be killed, and may be any program and command that listens.
class Listening : public Process {
 public:
  explicit Listening(std::vector<std::string> arguments)
      : Process(on_free_ports(std::move(arguments))) {}

  [[nodiscard]] std::uint64_t number_after(const std::string& words) const {
    await_err(words);
    const std::string log = err();
    return std::stoull(log.substr(log.find(words) + words.size()));
  }

  [[nodiscard]] client::Address address() const {
    return client::Address::parse("127.0.0.1:" +
                                  std::to_string(number_after("clients on 127.0.0.1:")));
  }

  /// The whole response.
  [[nodiscard]] std::string http(const std::string& request) const {
    const RawSocket socket =
        RawSocket::connect(static_cast<std::uint16_t>(number_after("HTTP on http://127.0.0.1:")));
    socket.send(request);
    return socket.read_to_end();
  }

  [[nodiscard]] nlohmann::json status() const {
    const std::string response = http("GET /api/status HTTP/1.1\r\n\r\n");
    return nlohmann::json::parse(response.substr(response.find("\r\n\r\n")));
  }

  void await_tick(std::uint64_t tick) const {
    await("a tick", [&] { return status().at("tick") >= tick; });
  }

 private:
  static std::vector<std::string> on_free_ports(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--port", "0", "--http-port", "0"});
    return arguments;
  }
};

/// Runs a command to its end. Throws unless it succeeds.
inline nlohmann::json report_from(std::vector<std::string> arguments) {
  Process process(std::move(arguments));
  if (process.wait() != 0) {
    throw std::runtime_error(process.err());
  }
  return nlohmann::json::parse(process.out());
}

}  // namespace orrery::test
