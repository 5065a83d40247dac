// Refuses scene text that the TOML parser would misreport or overflow the stack on.
#pragma once

#include "scene/source.hpp"

namespace orrery::server {

/// Throws InputError, with the place.
void precheck_toml(const SceneSource& source);

}  // namespace orrery::server
