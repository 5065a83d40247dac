// Tells the operator, once, of settings that leave a server open to strangers.
#pragma once

#include "runtime/serve.hpp"

namespace orrery::server {

void warn_of_exposure(const ServeOptions& options, Log& log);

}  // namespace orrery::server
