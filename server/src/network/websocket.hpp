// Wraps another handler in a WebSocket. Its bytes travel in binary messages, whose boundaries
// mean nothing. The framing library is behind this file alone.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "network/connection_handler.hpp"

namespace orrery::server {

/// The response that accepts a client's Sec-WebSocket-Key.
std::string websocket_handshake(std::string_view key);

/// Its output starts with the handshake.
std::unique_ptr<ConnectionHandler> make_websocket(std::string handshake,
                                                  std::unique_ptr<ConnectionHandler> carried);

}  // namespace orrery::server
