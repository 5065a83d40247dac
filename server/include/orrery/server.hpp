// All that a simulation and its server program need. Each part can also be included alone.
#pragma once

#include <orrery/ecs/appearance.hpp>
#include <orrery/ecs/asset.hpp>
#include <orrery/ecs/audience.hpp>
#include <orrery/ecs/events.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/player.hpp>
#include <orrery/ecs/seat.hpp>
#include <orrery/ecs/sub_scene.hpp>
#include <orrery/ecs/teleport.hpp>
#include <orrery/server/command.hpp>
#include <orrery/server/keys.hpp>
#include <orrery/server/migration.hpp>
#include <orrery/server/server_main.hpp>
