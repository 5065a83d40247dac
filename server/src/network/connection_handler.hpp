// What happens on one connection, with no socket: bytes and the time go in, and bytes come out.
// The network's Asio code is a thin shell around these.
#pragma once

#include <memory>
#include <span>
#include <string>

#include <orrery/protocol/frame.hpp>

#include "base/clock.hpp"

namespace orrery::server {

/// One thread uses it at a time.
class ConnectionHandler {
 public:
  ConnectionHandler() = default;
  ConnectionHandler(const ConnectionHandler&) = delete;
  ConnectionHandler& operator=(const ConnectionHandler&) = delete;
  virtual ~ConnectionHandler() = default;

  virtual void receive(protocol::Bytes bytes, TimePoint now) = 0;
  /// While this is false nothing is read, which slows the peer down.
  [[nodiscard]] virtual bool wants_input() const { return true; }
  /// The peer has closed its side. The connection must now be ending.
  virtual void receive_end(TimePoint now) = 0;

  /// What to write next, in order. It is valid until the next call.
  virtual std::span<const protocol::Bytes> output(TimePoint now) = 0;
  virtual void sent(std::size_t bytes, TimePoint now) = 0;

  /// Called a few times a second. Returns false when the socket must close, whatever is unsent.
  virtual bool check_deadlines(TimePoint now) = 0;
  /// Ends the connection because the server is stopping.
  virtual void shut_down(TimePoint now) = 0;

  /// True once nothing will follow the current output.
  [[nodiscard]] virtual bool ending() const = 0;
  /// What the peer did wrong, if it is worth a line in the log.
  [[nodiscard]] virtual std::string complaint() const { return {}; }
  /// Asked after each `receive`: the handler that takes the connection over, if there is one.
  virtual std::unique_ptr<ConnectionHandler> successor() { return nullptr; }
};

}  // namespace orrery::server
