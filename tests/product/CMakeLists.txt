# What a user's own project rests on. .ci/tutorial builds the tutorial as a user would.
orrery_tests(product FOLDER . NO_THREADS
  FILES embedded_scenes_test.cpp tutorial_page_test.cpp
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
orrery_tests(tutorial FOLDER ${tutorial} NO_THREADS FILES shooter.cpp shooter_test.cpp LINK orrery::server)
if(TARGET tutorial_tests)
  orrery_embed_scenes(tutorial_tests ${tutorial}/arena.toml)
endif()
