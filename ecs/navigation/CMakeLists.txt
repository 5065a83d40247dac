add_library(orrery_navigation STATIC
  src/ground/flow_field.cpp
  src/ground/footprint.cpp
  src/grid/costs.cpp
  src/grid/fast_marching.cpp
  src/grid/grid.cpp
  src/grid/grid_builder.cpp
  src/grid/grid_ground.cpp
  src/grid/grid_map.cpp
  src/grid/jump_search.cpp
  src/grid/straightening.cpp
  src/mesh/funnel.cpp
  src/mesh/mesh_builder.cpp
  src/mesh/mesh_ground.cpp
  src/mesh/mesh_lookup.cpp
  src/mesh/mesh_search.cpp
  src/mesh/mesh_tile.cpp
  src/mesh/mesh_walk.cpp
  src/mesh/polygon_mesh.cpp
  src/mesh/tile_baker.cpp
  src/world/grounds.cpp
  src/world/navigator.cpp
  src/world/sources.cpp
  src/world/validation.cpp
  src/agents/avoidance.cpp
  src/agents/congestion.cpp
  src/agents/describing.cpp
  src/agents/field_keeper.cpp
  src/agents/movement.cpp
  src/agents/navigation_state.cpp
  src/agents/neighbours.cpp
  src/agents/path_following.cpp
  src/agents/planner.cpp
  src/agents/right_of_way.cpp
  src/agents/steering.cpp
  src/agents/stepper.cpp
  src/agents/tracking.cpp
  src/systems/inspection.cpp
  src/systems/install.cpp)
add_library(orrery::navigation ALIAS orrery_navigation)
orrery_layers(orrery_navigation src ground grid mesh world agents systems)
target_include_directories(orrery_navigation PUBLIC include PRIVATE src)
target_link_libraries(orrery_navigation PUBLIC orrery::ecs orrery::physics)
include(recast.cmake)
