add_library(fuzz_targets STATIC
  client_frames.cpp grounds.cpp models.cpp requests.cpp saves.cpp scenes.cpp server_frames.cpp
  datagrams.cpp parcels.cpp target.cpp)
target_include_directories(fuzz_targets PRIVATE .. ${PROJECT_SOURCE_DIR}/ecs/navigation/src)
target_compile_options(fuzz_targets PRIVATE ${unoptimised})
target_compile_definitions(fuzz_targets PUBLIC ORRERY_TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fuzz_targets PRIVATE
  orrery_client_internals orrery_server_internals orrery_simulations test_game)

# It is compiled in every build, so that the linter sees it, and linked only for libFuzzer.
add_library(fuzz_entry OBJECT fuzzer.cpp)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer")
  add_executable(orrery-fuzz $<TARGET_OBJECTS:fuzz_entry>)
  target_link_libraries(orrery-fuzz PRIVATE fuzz_targets)
  target_link_options(orrery-fuzz PRIVATE -fsanitize=fuzzer)
endif()

orrery_tests(fuzz FOLDER . FILES corpus_test.cpp LINK fuzz_targets orrery::ecs)
