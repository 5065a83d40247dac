# The rules that every client follows, and a driver for each client.
add_executable(test-lab-server lab.cpp)
target_link_libraries(test-lab-server PRIVATE orrery::server)
add_executable(test-cpp-driver driver.cpp)
target_link_libraries(test-cpp-driver PRIVATE orrery::client)
foreach(target IN ITEMS test-lab-server test-cpp-driver)
  target_compile_options(${target} PRIVATE ${unoptimised})
endforeach()
add_executable(test-c-driver driver.c)
target_link_libraries(test-c-driver PRIVATE orrery::c)
set_target_properties(test-c-driver PROPERTIES
  C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX COMPILE_OPTIONS "-Wall;-Wextra;-Wpedantic")

if(TARGET csharp)
  file(GLOB binding CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/clients/csharp/*.cs)
  add_custom_command(OUTPUT driver.exe
    COMMAND ${ORRERY_MCS} -warn:4 -warnaserror -r:../languages/Orrery.Client.dll -out:driver.exe
            ${CMAKE_CURRENT_SOURCE_DIR}/Driver.cs
    DEPENDS csharp ${binding} Driver.cs VERBATIM)
  add_custom_target(csharp_driver ALL DEPENDS driver.exe)
endif()

if(ORRERY_HAS_PAGE AND CMAKE_BUILD_TYPE STREQUAL Release)
  add_custom_command(OUTPUT driver.mjs
    COMMAND ${PROJECT_SOURCE_DIR}/node_modules/.bin/esbuild driver.ts --bundle --platform=node
            --format=esm --log-level=warning --outfile=${CMAKE_CURRENT_BINARY_DIR}/driver.mjs
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS driver.ts ${PROJECT_BINARY_DIR}/web/page.inc)
  add_custom_target(typescript_driver ALL DEPENDS driver.mjs)
  add_dependencies(typescript_driver orrery-server)
endif()
