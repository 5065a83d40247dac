// Stands between a connection's socket and its session, so that a load test can imitate a poor
// network. The callbacks may be called at once or later. They do nothing once the socket that they
// were for has closed.
#pragma once

#include <functional>

#include <orrery/protocol/frame.hpp>

namespace orrery::client {

class Link {
 public:
  using Deliver = std::function<void(protocol::Bytes)>;
  using Step = std::function<void()>;

  enum class Way : std::uint8_t { out, in };

  virtual ~Link() = default;

  /// The bytes last until it returns.
  virtual void send(protocol::Bytes bytes, Deliver deliver) = 0;
  /// The bytes last until `read_on` is called. None stand for the end, and are delivered too.
  virtual void receive(protocol::Bytes bytes, Deliver deliver, Step read_on) = 0;
  /// For the datagram lane. The packet lasts until it returns.
  virtual void pass_packet(Way way, protocol::Bytes packet, Deliver deliver) = 0;
};

}  // namespace orrery::client
