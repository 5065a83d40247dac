// The modules and scenes that orrery-server ships with.
#pragma once

#include <orrery/server/server_main.hpp>

namespace orrery::simulations {

Application application();

}  // namespace orrery::simulations
