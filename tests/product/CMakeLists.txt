# What a user's own project and its deployment rest on. .ci/tutorial builds the tutorial as a user would.
set(tutorial ${PROJECT_SOURCE_DIR}/docs/tutorial)
add_executable(product_tests
  ../server/runtime/agones_test.cpp embedded_scenes_test.cpp ../server/simulation/test_world_test.cpp
  tutorial_page_test.cpp)
orrery_embed_scenes(product_tests "odd scene.v2.toml" outer.toml)
target_include_directories(product_tests PRIVATE ..)
target_compile_definitions(product_tests PRIVATE ORRERY_SOURCE="${PROJECT_SOURCE_DIR}")
target_link_libraries(product_tests PRIVATE orrery_server_internals test_game test_processes)

add_executable(tutorial_tests ${tutorial}/shooter.cpp ${tutorial}/shooter_test.cpp)
orrery_embed_scenes(tutorial_tests ${tutorial}/arena.toml)
target_link_libraries(tutorial_tests PRIVATE orrery::server)

foreach(program IN ITEMS product_tests tutorial_tests)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
  target_compile_options(${program} PRIVATE -Og)
  target_link_libraries(${program} PRIVATE GTest::gmock_main)
  gtest_discover_tests(${program} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
endforeach()
