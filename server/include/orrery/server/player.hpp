// Another name for ecs/player.hpp, which needs no server.
#pragma once

#include <orrery/ecs/player.hpp>
