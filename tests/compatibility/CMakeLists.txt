# It links only the targets that users get.
add_library(orchard STATIC orchard.cpp)
target_link_libraries(orchard PUBLIC orrery::server)
add_executable(orchard-server orchard_main.cpp)
target_link_libraries(orchard-server PRIVATE orchard)

add_executable(compatibility_tests game_test.cpp world_test.cpp)
target_sources(compatibility_tests PRIVATE bindings_test.cpp)
set_target_properties(compatibility_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
target_include_directories(compatibility_tests PRIVATE ..)
target_compile_definitions(compatibility_tests PRIVATE ORRERY_COMPATIBILITY="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(compatibility_tests PRIVATE orchard orrery::client $<LINK_ONLY:test_processes> GTest::gmock_main)
add_dependencies(compatibility_tests orchard-server)
foreach(target IN ITEMS orchard compatibility_tests)
  target_compile_options(${target} PRIVATE -Og)
endforeach()
gtest_discover_tests(compatibility_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)

add_executable(orchard-picker picker.c)
target_link_libraries(orchard-picker PRIVATE orrery::c)
set_target_properties(orchard-picker PROPERTIES
  C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX COMPILE_OPTIONS "-Wall;-Wextra;-Wpedantic")

if(TARGET csharp)
  file(GLOB binding CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/clients/csharp/*.cs)
  add_custom_command(OUTPUT picker.exe
    COMMAND ${CMAKE_COMMAND} -E copy ../languages/Orrery.Client.dll .
    COMMAND ${ORRERY_MCS} -r:Orrery.Client.dll -out:picker.exe ${CMAKE_CURRENT_SOURCE_DIR}/Picker.cs
    DEPENDS csharp ${binding} Picker.cs VERBATIM)
  add_custom_target(csharp_picker ALL DEPENDS picker.exe)
  orrery_python_tests(clients_test CompatibleCSharp)
endif()

# It builds the package in its own folder, as a user does, so only one preset may run it.
if(ORRERY_HAS_PAGE AND CMAKE_BUILD_TYPE STREQUAL Release)
  orrery_python_tests(clients_test CompatibleTypeScript)
endif()

orrery_python_tests(programs_test CompatiblePrograms)
orrery_python_tests(clients_test CompatibleC CompatiblePython)
# golden.txt may gain lines.
add_test(NAME CompatibleFiles
         COMMAND sh -c "head -n 21 protocol/golden.txt | sha256sum --check --strict compatibility/released.sha256"
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/..)

add_subdirectory(harbour)
if(TEST CompatibleTypeScript)
  set_tests_properties(CompatibleTypeScript PROPERTIES FIXTURES_SETUP typescript_package)
endif()
