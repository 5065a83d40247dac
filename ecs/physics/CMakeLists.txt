add_library(orrery_physics STATIC
  src/geometry/box_tree.cpp
  src/geometry/convex_hull.cpp
  src/geometry/gltf.cpp
  src/geometry/quickhull.cpp
  src/geometry/shape.cpp
  src/geometry/triangle_mesh.cpp
  src/collision/convex_contact.cpp
  src/collision/distance.cpp
  src/collision/edge_axes.cpp
  src/collision/narrow_phase.cpp
  src/collision/patch.cpp
  src/collision/polytope.cpp
  src/collision/ray_cast.cpp
  src/space/broad_phase.cpp
  src/space/colliders_near.cpp
  src/space/collision_world.cpp
  src/space/level.cpp
  src/space/search.cpp
  src/space/space.cpp
  src/space/space_user.cpp
  src/space/validation.cpp
  src/dynamics/contact_events.cpp
  src/dynamics/contact_finder.cpp
  src/dynamics/contact_solver.cpp
  src/dynamics/contacts.cpp
  src/dynamics/joint_constraint.cpp
  src/dynamics/joint_solver.cpp
  src/dynamics/movers.cpp
  src/dynamics/outside_changes.cpp
  src/dynamics/physics_state.cpp
  src/dynamics/sleep.cpp
  src/dynamics/stepper.cpp
  src/dynamics/unparenting.cpp
  src/systems/character.cpp
  src/systems/drawings.cpp
  src/systems/install.cpp
  src/systems/surroundings.cpp)
add_library(orrery::physics ALIAS orrery_physics)
orrery_layers(orrery_physics src geometry collision space dynamics systems)
target_include_directories(orrery_physics PUBLIC include PRIVATE src)
if(ORRERY_SERVER)
  orrery_find_library(tinygltf HEADER tiny_gltf.h LIBRARY tinygltf)
else()
  # A predictor for players' machines brings its own, which reads no files and no images.
  orrery_find_library(tinygltf HEADER tiny_gltf.h)
  target_compile_definitions(tinygltf INTERFACE
    TINYGLTF_NO_FS TINYGLTF_NO_STB_IMAGE TINYGLTF_NO_STB_IMAGE_WRITE TINYGLTF_NO_EXTERNAL_IMAGE)
  target_sources(orrery_physics PRIVATE ${PROJECT_SOURCE_DIR}/clients/prediction/wasm/tiny_gltf.cpp)
  target_link_libraries(orrery_physics PRIVATE nlohmann_json::nlohmann_json)
endif()
target_link_libraries(orrery_physics PUBLIC orrery::ecs PRIVATE tinygltf)
