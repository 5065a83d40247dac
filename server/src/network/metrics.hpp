// The body of GET /metrics, in Prometheus' text format. Debian's prometheus-cpp would bring a web
// server's package with it, for the sake of these few lines.
#pragma once

#include <span>
#include <string>

#include "exchange/world_directory.hpp"

namespace orrery::server {

std::string metrics_text(std::span<const WorldStatus> worlds, std::uint64_t refused_packets);

}  // namespace orrery::server
