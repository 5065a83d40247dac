# It links only the targets that users get.
orrery_add_predictor(harbour INSTALL harbour::install_walking FILES walking.cpp)

# Each program is one unit with the game in it.
add_executable(harbour-server harbour.cpp harbour_main.cpp walking.cpp)
target_link_libraries(harbour-server PRIVATE orrery::server)

add_executable(harbour_tests
  client_test.cpp game_test.cpp harbour.cpp math_test.cpp physics_test.cpp walking.cpp)
set_target_properties(harbour_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_include_directories(harbour_tests PRIVATE ../..)
target_compile_definitions(harbour_tests PRIVATE HARBOUR_PREDICTOR="$<TARGET_FILE:harbour_predictor>")
target_link_libraries(harbour_tests PRIVATE
  orrery::server orrery::physics orrery::navigation orrery::client $<LINK_ONLY:test_processes> GTest::gmock_main)
add_dependencies(harbour_tests harbour-server harbour_predictor)
gtest_discover_tests(harbour_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)

foreach(target IN ITEMS harbour-server harbour_tests)
  orrery_embed_scenes(${target} harbour.toml island.toml ASSETS harbour.map island.nav)
endforeach()
foreach(target IN ITEMS harbour_predictor harbour-server harbour_tests)
  target_compile_options(${target} PRIVATE -Og)
endforeach()

add_executable(harbour-sailor sailor.c)
target_link_libraries(harbour-sailor PRIVATE orrery::c harbour_predictor)
set_target_properties(harbour-sailor PROPERTIES
  C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX COMPILE_OPTIONS "-Wall;-Wextra;-Wpedantic")

if(TARGET csharp)
  add_custom_command(OUTPUT sailor.exe
    COMMAND ${CMAKE_COMMAND} -E copy ../../languages/Orrery.Client.dll .
    COMMAND ${ORRERY_MCS} -r:Orrery.Client.dll -out:sailor.exe ${CMAKE_CURRENT_SOURCE_DIR}/Sailor.cs
    DEPENDS csharp ${binding} Sailor.cs VERBATIM)
  add_custom_target(csharp_sailor ALL DEPENDS sailor.exe)
  orrery_python_tests(clients_test CompatibleHarbourCSharp)
endif()

if(ORRERY_HAS_PAGE AND CMAKE_BUILD_TYPE STREQUAL Release)
  orrery_python_tests(clients_test CompatibleHarbourTypeScript)
  # CompatibleTypeScript builds the package first.
  set_tests_properties(CompatibleHarbourTypeScript PROPERTIES FIXTURES_REQUIRED typescript_package)
  orrery_python_tests(generated_test CompatibleGeneratedCode)
endif()

orrery_python_tests(programs_test CompatibleHarbourPrograms)
orrery_python_tests(clients_test CompatibleHarbourC CompatibleHarbourPython)
orrery_python_tests(save_test CompatibleHarbourSave)
# golden.txt may gain lines.
add_test(NAME CompatibleHarbourFiles
         COMMAND sh -c "head -n 40 protocol/golden.txt | sha256sum --check --strict compatibility/harbour/released.sha256"
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/../..)
