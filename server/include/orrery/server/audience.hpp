// Another name for ecs/audience.hpp, which needs no server.
#pragma once

#include <orrery/ecs/audience.hpp>
