orrery_extract_snippets(navigation.md cpp ../snippets/navigation_guide.inc)
orrery_extract_snippets(navigation.md toml ../snippets/navigation_scene.inc)

orrery_tests(navigation FOLDER .
  FILES agents_test.cpp crowds_test.cpp determinism_test.cpp grid_test.cpp mesh_test.cpp
        hard_cases_test.cpp random_levels_test.cpp scenes_test.cpp
  LINK orrery_simulations nlohmann_json::nlohmann_json)
if(TARGET navigation_tests)
  target_include_directories(navigation_tests PRIVATE ${PROJECT_SOURCE_DIR}/ecs/navigation/src)
endif()
