// Another name for ecs/teleport.hpp, which needs no server.
#pragma once

#include <orrery/ecs/teleport.hpp>
