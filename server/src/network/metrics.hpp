// The body of GET /metrics, in Prometheus' text format. Debian's prometheus-cpp would bring a web
// server's package with it, for the sake of these few lines.
#pragma once

#include <span>
#include <string>

#include "exchange/directory.hpp"

namespace orrery::server {

std::string metrics_text(std::span<const Listing> worlds);

}  // namespace orrery::server
