// What the HTTP port says of a world that is not running. Why a world failed may hold its secrets
// or the server's paths, so only those with an admin's token are told.
#pragma once

#include <optional>

#include "base/admin_request.hpp"
#include "base/json.hpp"
#include "exchange/world_directory.hpp"

namespace orrery::server {

enum class Asker : std::uint8_t { stranger, admin };

/// With no status, there is no such world.
Refusal refusal_for(const std::optional<WorldStatus>& world, Asker asker);

/// For admins, of a world that has failed.
Json describe_failure(const WorldStatus& world);

}  // namespace orrery::server
