# One suite for each layer of server/src.

# A game that has one of everything that players and services can use, and a server of it.
add_library(test_game STATIC players/game.cpp)
target_include_directories(test_game PUBLIC ..)
target_link_libraries(test_game PUBLIC orrery::server)
target_compile_options(test_game PRIVATE ${unoptimised})
add_executable(test-game-server players/game_main.cpp)
target_link_libraries(test-game-server PRIVATE test_game)

orrery_tests(base
  FILES blocking_pool_test.cpp log_test.cpp timing_test.cpp
  LINK orrery_server_internals)
orrery_tests(scene NO_THREADS
  FILES asset_name_test.cpp authoring_test.cpp expression_test.cpp scene_test.cpp sub_scene_test.cpp
  LINK orrery_server_internals)
orrery_tests(simulation NO_THREADS
  FILES finite_check_test.cpp match_rules_test.cpp
  LINK orrery_server_internals)
orrery_tests(replication
  FILES audience_test.cpp bounds_test.cpp flow_control_test.cpp large_worlds_test.cpp
        missed_deaths_test.cpp
        replication_property_test.cpp replication_test.cpp true_path_test.cpp views_test.cpp
  LINK orrery_server_internals orrery_simulations orrery_client_internals)
orrery_tests(persistence
  FILES faults_test.cpp fixtures_test.cpp recovery_test.cpp resources_test.cpp upgrade_test.cpp
  LINK orrery_server_internals orrery_simulations nlohmann_json::nlohmann_json
  DEFINE ORRERY_FIXTURES="${PROJECT_SOURCE_DIR}/tests/persistence/fixtures")
orrery_tests(players
  FILES commands_test.cpp events_test.cpp input_test.cpp joining_test.cpp services_test.cpp
        timelines_test.cpp tokens_test.cpp
  LINK orrery_server_internals orrery_client_internals test_game)
orrery_tests(store NO_THREADS
  FILES leases_test.cpp seating_test.cpp servers_test.cpp
  LINK orrery_server_internals)
orrery_tests(network
  FILES asset_sender_test.cpp datagram_router_test.cpp http_test.cpp session_test.cpp
  LINK orrery_server_internals orrery_simulations orrery_client_internals)
orrery_tests(runtime
  FILES admin_drawings_test.cpp admin_test.cpp tick_costs_test.cpp tick_scheduler_test.cpp
        traffic_sampler_test.cpp
  LINK orrery_server_internals orrery_client_internals nlohmann_json::nlohmann_json)
orrery_tests(cli
  FILES bake_command_test.cpp determinism_check_test.cpp
  LINK orrery_server_internals orrery_simulations)
orrery_tests(harness
  FILES test_world_test.cpp
  LINK test_game)

if(TARGET test_processes)
  target_sources(persistence_tests PRIVATE persistence/kill_test.cpp persistence/programs_test.cpp)
  target_link_libraries(persistence_tests PRIVATE test_processes orrery::client)
  target_sources(runtime_tests PRIVATE runtime/agones_test.cpp)
  target_link_libraries(runtime_tests PRIVATE test_processes)
endif()
