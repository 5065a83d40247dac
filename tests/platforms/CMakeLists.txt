# The programs that `.ci/full windows` runs under Wine. No other test is built for Windows.
enable_language(C)

add_executable(test-windows-player windows_player.c)
target_link_libraries(test-windows-player PRIVATE orrery::c)
set_target_properties(test-windows-player PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra;-Wpedantic")
