# What a user's own project rests on. .ci/tutorial builds the tutorial as a user would.
orrery_tests(product FOLDER . NO_THREADS
  FILES embedded_scenes_test.cpp
  LINK orrery_server_internals test_game
  DEFINE ORRERY_SOURCE="${PROJECT_SOURCE_DIR}")
if(TARGET product_tests)
  orrery_embed_scenes(product_tests "odd scene.v2.toml" outer.toml)
endif()

orrery_tests(embedded_assets FOLDER .
  FILES embedded_assets_test.cpp
  LINK orrery_server_internals test_game
  DEFINE ORRERY_SOURCE="${PROJECT_SOURCE_DIR}")
if(TARGET embedded_assets_tests)
  orrery_embed_scenes(embedded_assets_tests charted.toml ASSETS maps/sea.bin)
endif()

set(tutorial ${PROJECT_SOURCE_DIR}/docs/tutorial)
orrery_tests(tutorial FOLDER ${tutorial} NO_THREADS
  FILES game.cpp game_test.cpp movement.cpp race.cpp race_test.cpp
  LINK orrery::server)
if(TARGET tutorial_tests)
  orrery_embed_scenes(tutorial_tests ${tutorial}/arena.toml)
endif()

# This gives clang-tidy the skeleton's files. .ci/tutorial is what compiles them.
set(skeleton ${PROJECT_SOURCE_DIR}/server/skeleton)
add_library(skeleton OBJECT EXCLUDE_FROM_ALL
  ${skeleton}/game.cpp ${skeleton}/game_test.cpp ${skeleton}/main.cpp ${skeleton}/movement.cpp)
target_link_libraries(skeleton PRIVATE orrery::server GTest::gtest)
orrery_embed_scenes(skeleton ${skeleton}/arena.toml)
