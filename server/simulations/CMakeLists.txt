orrery_add_predictor(skirmish INSTALL skirmish::install_movement FILES skirmish/movement.cpp)
if(NOT ORRERY_SERVER)
  return()
endif()

add_library(orrery_simulations STATIC
  application.cpp crowd.cpp hello_cube.cpp heroes.cpp rotation.cpp spawn_and_remove.cpp swarm.cpp
  turning.cpp skirmish/movement.cpp skirmish/rules.cpp)
target_include_directories(orrery_simulations PUBLIC .)
orrery_embed_scenes(orrery_simulations
  heroes.toml rotation.toml spawn-and-remove.toml hello-cube.toml swarm.toml pyramid.toml pile.toml
  crowd.toml skirmish.toml
  ASSETS models/hills.glb models/rock.glb)
target_compile_definitions(orrery_simulations PRIVATE ORRERY_VERSION="${PROJECT_VERSION}")
target_link_libraries(orrery_simulations PUBLIC orrery::server)

add_executable(orrery-server main.cpp)
target_link_libraries(orrery-server PRIVATE orrery_simulations)
add_dependencies(orrery-server skirmish_predictor)
