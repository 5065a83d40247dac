// Serves a world's predictor as WebAssembly, from where orrery_add_predictor puts it.
#pragma once

#include <string>

#include "network/http_response.hpp"

namespace orrery::server {

/// `name` is that of the world's PredictionRules, or empty if it has none.
HttpResponse predictor_file(const std::string& name);

}  // namespace orrery::server
