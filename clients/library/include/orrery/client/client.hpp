// A connection to a server, driven from the caller's own loop.
//
//   Client client(Address::parse("127.0.0.1:7777"), "my-game");
//   while (playing) {
//     client.poll(std::chrono::milliseconds(16));
//     client.replica().each([](EntityView entity) { ... });
//   }
#pragma once

#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <orrery/client/address.hpp>
#include <orrery/client/options.hpp>
#include <orrery/client/replica.hpp>
#include <orrery/client/statistics.hpp>
#include <orrery/protocol/messages.hpp>

namespace orrery::client {

/// The connection could not be made, or has ended. The message says why.
class ConnectionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Client {
 public:
  /// Returns once the server has welcomed it. `name` is for the server's log.
  /// Throws std::invalid_argument if a view is not valid.
  Client(const Address& address, const std::string& name, Options options = {});
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  /// Takes in what has arrived, and waits up to `timeout` for a snapshot. Returns whether one was
  /// applied. Call it often: the server drops a client that reads nothing for 10 seconds.
  bool poll(std::chrono::milliseconds timeout);

  /// Replaces all its views. Throws std::invalid_argument if one is not valid.
  void set_views(std::vector<protocol::View> views);
  /// True if the replica has everything in the latest views, all at one tick.
  [[nodiscard]] bool in_step() const;
  /// Where the server is now, as far as the client can tell, with a fraction.
  [[nodiscard]] double server_tick() const;

  [[nodiscard]] const protocol::Welcome& server() const;
  [[nodiscard]] const Replica& replica() const;
  [[nodiscard]] const Statistics& statistics() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace orrery::client
