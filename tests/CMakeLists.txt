find_package(GTest REQUIRED)
include(GoogleTest)

# One program per folder, kept out of bin/. The tests that ALONE matches run with no other beside them.
function(orrery_tests folder)
  cmake_parse_arguments(arg "" "ALONE" "FILES;LINK" ${ARGN})
  list(TRANSFORM arg_FILES PREPEND ${folder}/)
  cmake_path(GET folder FILENAME folder)
  add_executable(${folder}_tests ${arg_FILES})
  set_target_properties(${folder}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(${folder}_tests PRIVATE .)
  target_link_libraries(${folder}_tests PRIVATE ${arg_LINK} GTest::gmock_main)
  # Optimising the tests' own code would take far longer than it saves.
  target_compile_options(${folder}_tests PRIVATE -Og)
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST TEST_FILTER "*-${arg_ALONE}"
    PROPERTIES TIMEOUT 300)
  if(arg_ALONE)
    gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST TEST_FILTER "${arg_ALONE}"
      PROPERTIES TIMEOUT 300 RUN_SERIAL ON)
  endif()
endfunction()

orrery_tests(ecs
  FILES jobs/commands_test.cpp jobs/job_pool_test.cpp jobs/jobs_test.cpp query/query_terms_test.cpp
        query/query_test.cpp schedule/changes_test.cpp schedule/playback_test.cpp
        schedule/random_test.cpp schedule/schedule_test.cpp schedule/system_groups_test.cpp
        schedule/system_parameters_test.cpp snapshot/clone_test.cpp snapshot/saved_world_test.cpp
        snapshot/state_hash_test.cpp spatial/math_test.cpp spatial/point_tree_test.cpp
        spatial/transform_test.cpp storage/change_log_test.cpp storage/component_kinds_test.cpp
        storage/component_test.cpp storage/entity_manager_test.cpp storage/model_test.cpp
        storage/world_test.cpp
  LINK orrery_ecs_internals)
# This one compares vectorised systems with their baseline twins, so they must be vectorised.
set_source_files_properties(ecs/schedule/schedule_test.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
orrery_tests(protocol
  FILES dump_test.cpp frame_test.cpp golden_test.cpp limits_test.cpp messages_test.cpp
        printable_test.cpp stream_test.cpp word_test.cpp
  LINK orrery_protocol_internals orrery_wire)
target_compile_definitions(protocol_tests PRIVATE ORRERY_GOLDEN="${CMAKE_CURRENT_SOURCE_DIR}/protocol/golden.txt")
orrery_tests(server
  FILES base/log_test.cpp base/timing_test.cpp
        replication/audience_test.cpp replication/flow_control_test.cpp
        replication/replication_property_test.cpp replication/replication_test.cpp
        replication/views_test.cpp
        network/http_test.cpp network/session_test.cpp
  LINK orrery_server_internals orrery_simulations orrery_client_internals)
orrery_tests(clients
  FILES address_test.cpp component_reader_test.cpp interpolation_test.cpp
        golden_streams_test.cpp map_test.cpp session_test.cpp
  LINK orrery_client_internals orrery_viewer nlohmann_json::nlohmann_json)
target_compile_definitions(clients_tests PRIVATE ORRERY_GOLDEN_STREAMS="${CMAKE_CURRENT_SOURCE_DIR}/golden")
orrery_tests(bots
  FILES dropped_ticks_test.cpp plan_test.cpp report_test.cpp sandbox_test.cpp
  LINK orrery_bots nlohmann_json::nlohmann_json)
# Runs the real programs.
add_library(test_processes STATIC e2e/process.cpp e2e/raw_socket.cpp)
target_include_directories(test_processes PRIVATE .)
target_compile_options(test_processes PRIVATE -Og)
target_compile_definitions(test_processes PUBLIC ORRERY_BIN="$<TARGET_FILE_DIR:orrery-server>")
target_link_libraries(test_processes PUBLIC orrery_protocol_internals nlohmann_json::nlohmann_json GTest::gmock)
add_dependencies(test_processes orrery-server orrery-viewer orrery-bots test-game-server)
orrery_tests(e2e
  FILES command_line_test.cpp network_test.cpp programs_test.cpp
        bot_scripts_test.cpp c_interface_test.cpp replication_test.cpp viewer_test.cpp
  ALONE "SlowLink.*:Bots.*:ScriptedBots.*"
  LINK test_processes orrery::c orrery::client)

orrery_tests(server/scene
  FILES authoring_test.cpp expression_test.cpp scene_test.cpp sub_scene_test.cpp
  LINK orrery_server_internals)
orrery_tests(simulations
  FILES every_scene_test.cpp heroes_player_test.cpp heroes_test.cpp rotation_test.cpp
        spawn_and_remove_test.cpp swarm_test.cpp
  LINK orrery_server_internals orrery_simulations)
orrery_tests(server/persistence
  FILES faults_test.cpp fixtures_test.cpp kill_test.cpp programs_test.cpp recovery_test.cpp
        upgrade_test.cpp
        ../cli/determinism_check_test.cpp
  LINK test_processes orrery_server_internals orrery_simulations orrery::client nlohmann_json::nlohmann_json)
target_compile_definitions(persistence_tests PRIVATE
  ORRERY_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/persistence/fixtures")
# A game that has one of everything that players and services can use, and a server of it.
add_library(test_game STATIC server/players/game.cpp)
target_include_directories(test_game PUBLIC .)
target_link_libraries(test_game PUBLIC orrery::server)
target_compile_options(test_game PRIVATE -Og)
add_executable(test-game-server server/players/game_main.cpp)
target_link_libraries(test-game-server PRIVATE test_game)
orrery_tests(server/players
  FILES commands_test.cpp events_test.cpp input_test.cpp joining_test.cpp services_test.cpp
        tokens_test.cpp
  LINK orrery_server_internals orrery_client_internals test_game)
orrery_tests(operations
  FILES limits_test.cpp rough_test.cpp security_test.cpp settings_test.cpp watching_test.cpp worlds_test.cpp
  ALONE "RoughPeer.AThousand*"
  LINK test_processes orrery::client orrery_server_internals)
add_subdirectory(product)
add_subdirectory(fuzz)
orrery_tests(fuzz FILES corpus_test.cpp LINK fuzz_targets orrery::ecs)
orrery_tests(same_name FILES first_test.cpp second.cpp LINK orrery::ecs)
set_target_properties(same_name_tests PROPERTIES UNITY_BUILD OFF)
orrery_tests(allocation
  FILES counting_new.cpp steady_tick_test.cpp
  LINK orrery_server_internals orrery_simulations)

enable_language(C)
add_subdirectory(languages)
add_subdirectory(compatibility)
# A sanitizer's own memory would not fit under its caps.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  orrery_python_tests(operations.stated_limits_test StatedLimits)
endif()

include(docs/snippets.cmake)
orrery_extract_snippets(ecs.md cpp snippets/ecs_guide.inc)
orrery_extract_snippets(scenes.md toml snippets/scene_guide.inc)
orrery_extract_snippets(players.md cpp snippets/players_guide.inc)
orrery_extract_snippets(persistence.md cpp snippets/migration_guide.inc)
target_include_directories(persistence_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/snippets)
orrery_tests(docs FILES guide_test.cpp players_guide_test.cpp LINK orrery_server_internals orrery_simulations)
target_include_directories(docs_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/snippets)

# Each case of ecs/misuse.cpp must fail to compile, with a message that names the mistake.
function(orrery_misuse_test case message)
  add_test(NAME Misuse.${case}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${case} -I${PROJECT_SOURCE_DIR}/ecs/include
            ${CMAKE_CURRENT_SOURCE_DIR}/ecs/misuse.cpp)
  set_tests_properties(Misuse.${case} PROPERTIES PASS_REGULAR_EXPRESSION "failed[^\n]*${message}")
endfunction()
orrery_misuse_test(UNDECLARED_MEMBER "declare each member of Health")
orrery_misuse_test(UNDECLARED_PARAMETER "a system parameter is a component declared with")
orrery_misuse_test(WRITTEN_SHARED_COMPONENT "a shared component is read-only")
orrery_misuse_test(LIST_PER_ENTITY "takes a List runs once per tick")
orrery_misuse_test(WRITTEN_PARENT "Parent, Child and LocalToWorld are read-only")
orrery_misuse_test(SPANS_AND_VALUES "either spans or single entities")
orrery_misuse_test(BUFFER_AS_VALUE "take a buffer as Buffer<T>")
orrery_misuse_test(RANDOM_OVER_SPANS "takes RandomByEntity")
orrery_misuse_test(MIXED_KINDS "Health mixes kinds")

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_BUILD_TYPE STREQUAL Release)
  function(orrery_vector_test case instruction)
    add_test(NAME Vectorised.${case} COMMAND_EXPAND_LISTS
      COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -O3 -S -o - -I${PROJECT_SOURCE_DIR}/ecs/include
              $<TARGET_PROPERTY:orrery_ecs,INTERFACE_COMPILE_OPTIONS> ${CMAKE_CURRENT_SOURCE_DIR}/ecs/vectorised.cpp)
    set_tests_properties(Vectorised.${case} PROPERTIES PASS_REGULAR_EXPRESSION "${instruction}\t[^\n]*%ymm")
  endfunction()
  orrery_vector_test(APlainFunction vsqrtps)
  orrery_vector_test(AFunctionOverSpans vmaxps)
endif()

orrery_tests(server/runtime
  FILES admin_test.cpp
  LINK orrery_server_internals orrery_client_internals nlohmann_json::nlohmann_json)
if(CMAKE_BUILD_TYPE STREQUAL Release)
  add_subdirectory(web)
endif()
