# The programs that `.ci/full windows` runs under Wine. No other test is built for Windows.
enable_language(C)

add_executable(test-windows-player windows_player.c)
add_executable(test-c-driver ../conformance/driver.c)
foreach(target IN ITEMS test-windows-player test-c-driver)
  target_link_libraries(${target} PRIVATE orrery::c)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 99 C_EXTENSIONS OFF COMPILE_OPTIONS "-Wall;-Wextra;-Wpedantic")
endforeach()

add_executable(test-cpp-driver ../conformance/driver.cpp)
target_link_libraries(test-cpp-driver PRIVATE orrery::client)
