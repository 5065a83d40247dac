// What the HTTP port does with a request. It reads only atomics, so none can hold up the tick.
#pragma once

#include <string>
#include <variant>

#include "network/http_guard.hpp"
#include "network/http_response.hpp"
#include "server_state.hpp"

namespace orrery::server {

/// The connection is to become a WebSocket, starting with these bytes.
struct Upgrade {
  std::string handshake;
};

/// An admin request has been let in, and is for the tick thread to answer.
using Routing = std::variant<HttpResponse, Upgrade, AdminRequest>;

/// Takes a request that is no longer incomplete.
Routing route(const HttpRequest& request, const ServerState& state, const HttpOptions& options,
              TimePoint now);

}  // namespace orrery::server
