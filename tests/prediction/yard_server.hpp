// The whole of the yard, as a server runs it.
#pragma once

#include <orrery/server/server_main.hpp>

#include "prediction/yard.hpp"

namespace yard {

void install(orrery::Module& module);
orrery::Application application(void (*module)(orrery::Module&) = install);

}  // namespace yard
