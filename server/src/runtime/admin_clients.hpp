// GET /api/clients: what the I/O threads know of each client's link, together with what the tick
// thread knows of its entity and its views.
#pragma once

#include "base/admin_request.hpp"
#include "base/json.hpp"

namespace orrery::server {

class Host;

/// Throws Refusal for a bad parameter.
Json report_clients(Host& host, const QueryParameters& parameters);

}  // namespace orrery::server
