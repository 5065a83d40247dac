// What the HTTP port answers. It reads only atomics, so no request can hold up the tick.
#pragma once

#include <string>

#include "network/http_request.hpp"
#include "server_state.hpp"

namespace orrery::server {

/// The whole response to a request that is no longer incomplete.
std::string respond(const HttpRequest& request, const ServerState& state, TimePoint now);

}  // namespace orrery::server
