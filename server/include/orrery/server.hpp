// All that a simulation and its server program need. Each part can also be included alone.
#pragma once

#include <orrery/ecs/appearance.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/server/asset.hpp>
#include <orrery/server/audience.hpp>
#include <orrery/server/command.hpp>
#include <orrery/server/events.hpp>
#include <orrery/server/keys.hpp>
#include <orrery/server/migration.hpp>
#include <orrery/server/player.hpp>
#include <orrery/server/seat.hpp>
#include <orrery/server/server_main.hpp>
#include <orrery/server/sub_scene.hpp>
#include <orrery/server/teleport.hpp>
