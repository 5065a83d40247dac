# Builds the game's server, build/bin/my-game, and its tests.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
project(my-game CXX)

# Orrery is an installed package, unless -DORRERY_GIT=URL says where to fetch it from.
if(ORRERY_GIT)
  include(FetchContent)
  FetchContent_Declare(orrery GIT_REPOSITORY ${ORRERY_GIT} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(orrery)
else()
  find_package(orrery 0.1 REQUIRED)
endif()

# The game is a library, so that the server and the tests can share it.
add_library(game STATIC game.cpp movement.cpp)
target_link_libraries(game PUBLIC orrery::server)
orrery_embed_scenes(game arena.toml)
orrery_precompile_headers(game)

add_executable(server main.cpp)
target_link_libraries(server PRIVATE game)
set_target_properties(server PROPERTIES OUTPUT_NAME my-game RUNTIME_OUTPUT_DIRECTORY bin)

find_package(GTest QUIET)
if(GTest_FOUND)
  enable_testing()
  add_executable(game_test game_test.cpp)
  target_link_libraries(game_test PRIVATE game GTest::gtest_main)
  add_test(NAME game COMMAND game_test)
else()
  message(STATUS "The tests are left out, because GoogleTest (libgtest-dev) is not installed")
endif()
