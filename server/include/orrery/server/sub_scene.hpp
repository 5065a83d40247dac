// Another name for ecs/sub_scene.hpp, which needs no server.
#pragma once

#include <orrery/ecs/sub_scene.hpp>
