// Another name for ecs/events.hpp, which needs no server.
#pragma once

#include <orrery/ecs/events.hpp>
