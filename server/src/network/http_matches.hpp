// What the HTTP port says of queues and the store.
#pragma once

#include <string>

#include "network/http_guard.hpp"
#include "network/http_response.hpp"

namespace orrery::server {

/// GET /api/matches. Throws Refusal.
HttpResponse list_open_matches(const HttpRequest& request, const HttpOptions& options);

/// To follow the worlds' metrics.
std::string cluster_metrics(const Cluster& cluster);

}  // namespace orrery::server
