// Another name for ecs/asset.hpp, which needs no server.
#pragma once

#include <orrery/ecs/asset.hpp>
