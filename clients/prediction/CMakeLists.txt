# The core of every predictor. orrery_add_predictor links it with a game's predicted systems.
add_library(orrery_prediction STATIC
  src/c_interface.cpp
  src/effects.cpp
  src/identities.cpp
  src/predicted_world.cpp
  src/predictor.cpp
  src/rollback.cpp
  src/smoother.cpp
  src/structs.cpp)
add_library(orrery::prediction ALIAS orrery_prediction)
target_include_directories(orrery_prediction PUBLIC ${PROJECT_SOURCE_DIR}/clients/library/include)
target_link_libraries(orrery_prediction PUBLIC orrery::ecs orrery::physics)
set_target_properties(orrery_prediction PROPERTIES POSITION_INDEPENDENT_CODE ON)
