// The same as the header that it includes, which needs no server.
#pragma once

#include <orrery/ecs/player.hpp>
