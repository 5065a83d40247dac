# A suite is built if the parts that it tests are.
include(suite.cmake)

orrery_tests(protocol NO_THREADS
  FILES dump_test.cpp frame_test.cpp golden_test.cpp limits_test.cpp messages_test.cpp
        printable_test.cpp stream_test.cpp word_test.cpp
  LINK orrery_protocol_internals orrery_wire
  DEFINE ORRERY_GOLDEN="${CMAKE_CURRENT_SOURCE_DIR}/protocol/golden.txt")
orrery_tests(clients NO_THREADS
  FILES address_test.cpp component_reader_test.cpp downloads_test.cpp golden_streams_test.cpp
        following_test.cpp interpolation_test.cpp schema_change_test.cpp session_test.cpp
  LINK orrery_client_internals nlohmann_json::nlohmann_json
  DEFINE ORRERY_GOLDEN_STREAMS="${CMAKE_CURRENT_SOURCE_DIR}/golden")
if(TARGET orrery_viewer AND TARGET clients_tests)
  target_sources(clients_tests PRIVATE clients/map_test.cpp)
  target_link_libraries(clients_tests PRIVATE orrery_viewer)
endif()
if(TARGET orrery_bots)
  orrery_tests(bots NO_THREADS
    FILES dropped_ticks_test.cpp plan_test.cpp report_test.cpp sandbox_test.cpp
    LINK orrery_bots nlohmann_json::nlohmann_json)
endif()
if(CMAKE_BUILD_TYPE STREQUAL Release)
  orrery_python_tests(cmake.layers_test Layers)
  orrery_python_tests(cmake.warnings_test Warnings)
endif()
if(NOT ORRERY_SERVER)
  return()
endif()

include(docs/snippets.cmake)
orrery_extract_snippets(ecs.md cpp snippets/ecs_guide.inc)
orrery_extract_snippets(math.md cpp snippets/math_guide.inc)
orrery_extract_snippets(scenes.md toml snippets/scene_guide.inc)
orrery_extract_snippets(players.md cpp snippets/players_guide.inc)
orrery_extract_snippets(matches.md cpp snippets/matches_guide.inc)
orrery_extract_snippets(state.md cpp snippets/state_guide.inc)
orrery_extract_snippets(viewer.md cpp snippets/viewer_guide.inc)
orrery_extract_snippets(persistence.md cpp snippets/migration_guide.inc)

if(TARGET orrery-viewer AND TARGET orrery-bots)
  # Runs the real programs.
  add_library(test_processes STATIC e2e/process.cpp e2e/raw_socket.cpp)
  target_include_directories(test_processes PRIVATE .)
  target_compile_options(test_processes PRIVATE ${unoptimised})
  target_compile_definitions(test_processes PUBLIC ORRERY_BIN="$<TARGET_FILE_DIR:orrery-server>")
  target_link_libraries(test_processes PUBLIC orrery_protocol_internals nlohmann_json::nlohmann_json GTest::gmock)
  add_dependencies(test_processes orrery-server orrery-viewer orrery-bots test-game-server)
else()
  message(WARNING "The tests that run the programs are left out, because they need all three.")
endif()

add_subdirectory(ecs)
add_subdirectory(server)
add_subdirectory(physics)
add_subdirectory(navigation)
add_subdirectory(prediction)
add_subdirectory(rewind)
add_subdirectory(fuzz)
orrery_tests(simulations
  FILES every_scene_test.cpp heroes_player_test.cpp heroes_test.cpp rotation_test.cpp
        skirmish_test.cpp spawn_and_remove_test.cpp swarm_test.cpp
  LINK orrery_server_internals orrery_simulations)
orrery_tests(allocation
  FILES counting_new.cpp steady_tick_test.cpp
  LINK orrery_server_internals orrery_simulations)
# It has an operator new of its own, and clang would link ThreadSanitizer's too.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread" AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  target_link_options(allocation_tests PRIVATE -fno-sanitize-link-c++-runtime)
endif()
orrery_tests(docs
  FILES guide_test.cpp matches_guide_test.cpp players_guide_test.cpp state_guide_test.cpp
  LINK orrery_server_internals orrery_simulations)
orrery_tests(same_name NO_THREADS FILES first_test.cpp second.cpp LINK orrery::ecs)
if(TARGET same_name_tests)
  set_target_properties(same_name_tests PROPERTIES UNITY_BUILD OFF)
endif()
add_subdirectory(product)
if(NOT TARGET test_processes)
  return()
endif()

orrery_tests(e2e
  FILES bot_scripts_test.cpp c_interface_test.cpp command_line_test.cpp network_test.cpp
        programs_test.cpp replication_test.cpp viewer_test.cpp
  ALONE "SlowLink.*:Bots.*:ScriptedBots.*"
  LINK test_processes orrery::c orrery::client)
orrery_tests(operations
  FILES clients_test.cpp limits_test.cpp rough_test.cpp security_test.cpp settings_test.cpp
        watching_test.cpp worlds_test.cpp
  ALONE "RoughPeer.AThousand*"
  LINK test_processes orrery::client orrery_server_internals)
orrery_python_tests(operations.agones_test UnderAgones)
orrery_python_tests(operations.credentials_test Credentials JoinTokenRules)
add_executable(clumsy-server operations/clumsy.cpp)
add_executable(box2d-example ${PROJECT_SOURCE_DIR}/docs/examples/box2d.cpp)
orrery_find_library(box2d HEADER box2d/box2d.h LIBRARY box2d)
target_link_libraries(box2d-example PRIVATE box2d)
add_executable(bazaar-server matches/bazaar.cpp)
foreach(program IN ITEMS clumsy-server box2d-example bazaar-server)
  target_compile_options(${program} PRIVATE ${unoptimised})
  target_link_libraries(${program} PRIVATE orrery::server)
endforeach()
orrery_python_tests(operations.debugging_test Box2D Debugging SharedThreads)
orrery_python_tests(operations.datagrams_test DatagramLane DatagramsAcrossAReload)
orrery_python_tests(operations.exposure_test Exposure Proxies)
orrery_python_tests(operations.navigation_test Navigation)
orrery_python_tests(operations.physics_test Physics)
orrery_python_tests(operations.public_assets_test PublicAssets PublicAssetsAcrossAReload)
orrery_python_tests(operations.restart_test AddedWorlds Restarts)
orrery_python_tests(operations.scarcity_test Descriptors EveryTrouble FullDisk)
orrery_python_tests(prediction.clients_test PredictingBots)
orrery_python_tests(operations.skirmish_test Skirmish)
orrery_python_tests(product.new_project_test NewProject TutorialPage)
orrery_python_tests(matches.profiles_test ProfilesInSqlite ProfilesInPostgres StoreSettings)
orrery_python_tests(matches.queues_test QueuesInSqlite QueuesInPostgres Endings)
orrery_python_tests(matches.transfers_test TransfersInSqlite TransfersInPostgres)
orrery_python_tests(matches.old_features_test MatchesWithOldFeatures)
orrery_python_tests(matches.chaos_test ChaosInSqlite ChaosInPostgres)
add_subdirectory(watch)
orrery_python_tests(watch.reload_test Reloads FailedReloads)
orrery_python_tests(watch.scene_edits_test SceneEdits BodyEdits)
orrery_python_tests(watch.clients_test ClientsAcrossAReload)
enable_language(C)
add_subdirectory(languages)
orrery_python_tests(matches.clients_test PythonTravels CppTravels CTravels BotsTravel)
if(TARGET csharp)
  orrery_python_tests(prediction.clients_test PredictingCSharp)
  orrery_python_tests(matches.clients_test CSharpTravels)
  orrery_python_tests(operations.datagrams_test DatagramsInCSharp)
  add_subdirectory(csharp)
endif()
add_subdirectory(languages/typed)
orrery_python_tests(languages.typed.typed_test SchemaCommand TypedCppPlays)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  orrery_python_tests(languages.typed.typed_test TypedCppCompiles TypedCSharp TypedPython)
  set_property(TEST TypedCppCompiles APPEND PROPERTY ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endif()
add_subdirectory(conformance)
orrery_python_tests(conformance.clients_test CConforms)
orrery_python_tests(conformance.programs_test BotsConform LastWords)
# The C interface has the C++ client inside, so under a sanitizer it stands for all.
if(TARGET csharp)
  orrery_python_tests(conformance.clients_test CppConforms CSharpConforms PythonConforms)
endif()
if(TARGET typescript_driver)
  orrery_python_tests(conformance.clients_test TypeScriptConforms)
endif()
add_subdirectory(compatibility)
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # ecs/snapshot/pinned_bits_test.cpp says why, and checks the same hash.
  file(WRITE ${PROJECT_BINARY_DIR}/CTestCustom.cmake
    "set(CTEST_CUSTOM_TESTS_IGNORE CompatibleWorld.MathAndRandomNumbersKeepTheirBits)\n")
endif()
if(CMAKE_BUILD_TYPE STREQUAL Release)
  # A sanitizer's own memory would not fit under its caps.
  orrery_python_tests(operations.stated_limits_test StatedLimits)
  # And it reports crashes itself.
  orrery_python_tests(operations.debugging_test Crashes)
  add_subdirectory(web)
  if(TARGET web_tests)
    orrery_python_tests(matches_test TypeScriptFollows)
    orrery_python_tests(matches.clients_test TypeScriptTravels)
    orrery_python_tests(languages.typed.typed_test TypedTypeScript)
  endif()
endif()
