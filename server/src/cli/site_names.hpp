// Host names and origins as people type them, turned into what a request's headers would say.
// Each call takes one name, and throws InputError if it could never match.
#pragma once

#include <string>

namespace orrery::server {

/// It drops a scheme, a port and a path.
std::string host_from(const std::string& typed);

/// It drops a path, and a port that is the scheme's default.
std::string origin_from(const std::string& typed);

}  // namespace orrery::server
