# The yard is a small game with a predictor. A made-up link joins that to its server.
orrery_add_predictor(yard INSTALL yard::install_predicted FILES yard_predicted.cpp)

add_library(test_yard STATIC yard_predicted.cpp yard_server.cpp)
orrery_embed_scenes(test_yard yard.toml ASSETS ${PROJECT_SOURCE_DIR}/server/simulations/models/hills.glb)
target_include_directories(test_yard PUBLIC ..)
target_link_libraries(test_yard PUBLIC orrery::server)
add_executable(test-yard-server yard_main.cpp)
target_link_libraries(test-yard-server PRIVATE test_yard)
add_dependencies(test-yard-server yard_predictor)

add_library(test_match STATIC match.cpp)
target_link_libraries(test_match PUBLIC test_yard orrery_server_internals orrery_client_internals)
target_compile_definitions(test_match PUBLIC YARD_PREDICTOR="$<TARGET_FILE:yard_predictor>")
add_dependencies(test_match yard_predictor)

# For .ci/full.
add_executable(test-yard-record EXCLUDE_FROM_ALL record.cpp)
target_link_libraries(test-yard-record PRIVATE test_match nlohmann_json::nlohmann_json)
foreach(target IN ITEMS yard_predictor test_yard test_match test-yard-record)
  target_compile_options(${target} PRIVATE ${unoptimised})
endforeach()

orrery_extract_snippets(prediction.md cpp ../snippets/prediction_guide.inc)
orrery_tests(prediction FOLDER . FILES datagrams_test.cpp playing_test.cpp systems_test.cpp
  LINK test_match orrery::prediction)
if(TARGET prediction_tests)
  target_include_directories(prediction_tests PRIVATE ${PROJECT_SOURCE_DIR}/clients/prediction/src)
endif()
