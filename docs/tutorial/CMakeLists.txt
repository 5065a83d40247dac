# The game of docs/tutorial.md. Copy this folder anywhere to start a game of your own.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
project(shooter CXX)

if(ORRERY_GIT)
  include(FetchContent)
  FetchContent_Declare(orrery GIT_REPOSITORY ${ORRERY_GIT} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(orrery)
else()
  find_package(orrery 0.1 REQUIRED)
endif()

add_library(rules STATIC shooter.cpp)
target_link_libraries(rules PUBLIC orrery::server)
orrery_embed_scenes(rules arena.toml)
orrery_precompile_headers(rules)

add_executable(shooter main.cpp)
target_link_libraries(shooter PRIVATE rules)

find_package(GTest)
if(GTest_FOUND)
  enable_testing()
  add_executable(shooter_test shooter_test.cpp)
  target_link_libraries(shooter_test PRIVATE rules GTest::gtest_main)
  add_test(NAME shooter COMMAND shooter_test)
endif()
