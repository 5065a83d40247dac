// What the HTTP port does with a request. None can hold up a tick.
#pragma once

#include <string>
#include <variant>

#include "exchange/world_directory.hpp"
#include "network/http_guard.hpp"
#include "network/http_response.hpp"

namespace orrery::server {

/// The connection is to become a WebSocket, starting with these bytes.
struct Upgrade {
  std::string handshake;
};

/// An admin request that has been let in.
struct AdminCall {
  AdminRequest request;
  /// Whose tick thread is to answer. With none, it is about the worlds themselves.
  std::shared_ptr<ServerState> world;
};

using Routing = std::variant<HttpResponse, Upgrade, AdminCall>;

/// Takes a request that is no longer incomplete.
Routing route(const HttpRequest& request, const WorldDirectory& worlds, const HttpOptions& options,
              TimePoint now);

}  // namespace orrery::server
