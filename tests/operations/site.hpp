// A real server of the test game, with an admin token, and HTTP requests to it.
#pragma once

#include <chrono>
#include <cstdlib>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <orrery/client/client.hpp>

#include "e2e/process.hpp"
#include "e2e/raw_socket.hpp"
#include "support/throws.hpp"

namespace orrery::test {

using client::Client;
using Json = nlohmann::json;
using testing::HasSubstr;
using namespace std::chrono_literals;

struct Reply {
  explicit Reply(const std::string& response)
      : status(response.size() > 9 ? std::stoi(response.substr(9)) : 0),
        body(status != 0 ? response.substr(response.find("\r\n\r\n") + 4) : "") {}

  [[nodiscard]] Json json() const { return Json::parse(body); }

  int status;
  std::string body;
};

inline const std::string admin_token = "the admin's own token";

inline std::string request_text(const std::string& line, const std::string& body = "") {
  return line + " HTTP/1.1\r\nAuthorization: Bearer " + admin_token +
         "\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

inline Reply request(std::uint16_t port, const std::string& line, const std::string& body = "") {
  const RawSocket socket = RawSocket::connect(port);
  socket.send(request_text(line, body));
  return Reply(socket.read_to_end());
}

/// With this token in place of the admin's, or with none.
inline Reply get_as(const std::string& token, std::uint16_t port, const std::string& path) {
  const RawSocket socket = RawSocket::connect(port);
  socket.send("GET " + path + " HTTP/1.1\r\n" +
              (token.empty() ? "" : "Authorization: Bearer " + token + "\r\n") + "\r\n");
  return Reply(socket.read_to_end());
}

/// It is set for the programs that a test starts.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    setenv(name, value.c_str(), 1);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { unsetenv(name_); }

 private:
  const char* name_;
};

class Site : private Variable, public Server {
 public:
  explicit Site(std::vector<std::string> flags = {},
                const std::string& program = "test-game-server")
      : Variable("ORRERY_ADMIN_TOKEN", admin_token), Server(std::move(flags), program) {}

  [[nodiscard]] Reply ask(const std::string& line, const std::string& body = "") const {
    return request(http_port(), line, body);
  }

  [[nodiscard]] Client connect(client::Options options = {}) const {
    return {client::Address::parse(address()), "test", std::move(options)};
  }
};

inline client::Options player_in(std::string world = "", std::string name = "ann") {
  return {.world = std::move(world), .join = protocol::Fields{{"name", std::move(name)}}};
}

/// Throws what ends the connection.
inline void poll_to_the_end(Client& client) {
  await("the connection to end", [&] {
    client.poll(10ms);
    return false;
  });
}

/// How many of its Add commands the world has applied, once it has had its answers.
inline double tally_of(Client& client) {
  EXPECT_TRUE(client.flush(1min));
  const double sent_by = client.server_tick();
  await("a fresh snapshot", [&] {
    client.poll(10ms);
    return client.in_step() && static_cast<double>(client.replica().tick()) > sent_by;
  });
  const auto own = client.replica().find(client.entity());
  return own ? own->number("Tally", "count").value_or(0) : -1;
}

inline std::string output_of(std::vector<std::string> arguments) {
  Process process(std::move(arguments));
  EXPECT_EQ(process.wait(), 0) << process.err();
  return process.out();
}

/// What it said as it exited with code 2.
inline std::string complaint_of(std::vector<std::string> arguments) {
  Process process(std::move(arguments));
  EXPECT_EQ(process.wait(), 2) << process.err();
  return process.err();
}

}  // namespace orrery::test
