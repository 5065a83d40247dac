// Another name for ecs/seat.hpp, which needs no server.
#pragma once

#include <orrery/ecs/seat.hpp>
