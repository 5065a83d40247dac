# In single precision its distances are too rough to judge by.
find_package(Bullet REQUIRED)
find_library(bullet_collision_64 BulletCollision-float64 REQUIRED)
find_library(bullet_math_64 LinearMath-float64 REQUIRED)
orrery_extract_snippets(physics.md cpp ../snippets/physics_guide.inc)
orrery_extract_snippets(physics.md toml ../snippets/physics_scene.inc)

orrery_tests(physics FOLDER .
  FILES bad_input_test.cpp bullet_test.cpp character_test.cpp closed_forms_test.cpp
        determinism_test.cpp events_test.cpp gltf_test.cpp guide_test.cpp joints_test.cpp
        queries_test.cpp scenes_test.cpp sleep_test.cpp stability_test.cpp
  LINK orrery_simulations nlohmann_json::nlohmann_json ${bullet_collision_64} ${bullet_math_64}
  DEFINE BT_USE_DOUBLE_PRECISION)
target_include_directories(physics_tests SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
