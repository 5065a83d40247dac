// The routes that say how the server and its worlds are. None waits for a tick.
#pragma once

#include <span>

#include "exchange/world_refusal.hpp"
#include "network/http_response.hpp"

namespace orrery::server {

/// Whether it ticks, and so should be left to run. Of worlds that have failed only the first
/// counts, because any other can be removed and added again.
HttpResponse liveness_of(std::span<const WorldStatus> worlds, TimePoint now);
/// Also whether each saved world is open, and is being saved.
HttpResponse health_of(std::span<const WorldStatus> worlds, TimePoint now);
HttpResponse status_of(const ServerState& state);
HttpResponse extent_of(const ServerState& state);
HttpResponse list_worlds(std::span<const WorldStatus> worlds);

/// Throws Refusal unless it is running.
std::shared_ptr<ServerState> running(const std::optional<WorldStatus>& status,
                                     Asker asker = Asker::stranger);

}  // namespace orrery::server
