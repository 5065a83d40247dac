# The scenes are built into the program, so that it finds them from any directory.
# The first is the default.
set(entries "")
foreach(scene IN ITEMS heroes rotation spawn-and-remove hello-cube swarm)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scene}.toml)
  file(READ ${scene}.toml text)
  string(APPEND entries "{\"${scene}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT scenes.inc CONTENT "@entries@" @ONLY)

add_library(orrery_simulations STATIC
  application.cpp hello_cube.cpp heroes.cpp rotation.cpp spawn_and_remove.cpp swarm.cpp turning.cpp)
target_include_directories(orrery_simulations PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(orrery_simulations PRIVATE ORRERY_VERSION="${PROJECT_VERSION}")
target_link_libraries(orrery_simulations PUBLIC orrery::server)

add_executable(orrery-server main.cpp)
target_link_libraries(orrery-server PRIVATE orrery_simulations)
