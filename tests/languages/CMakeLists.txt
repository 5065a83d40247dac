# The C interface, and the clients in C# and Python. Their tests are driven from Python.
add_executable(test-zoo-server ../golden/zoo.cpp)
target_link_libraries(test-zoo-server PRIVATE orrery::server)
target_compile_options(test-zoo-server PRIVATE ${unoptimised})

orrery_python_tests(python_clock_test PythonClock)
orrery_python_tests(python_offline_test PythonGolden PythonBadBytes PythonReplica PythonLedger)
orrery_python_tests(python_live_test PythonWatches PythonPlays PythonServes PythonTls PythonGuide)
orrery_python_tests(native_test CLibrary)

# One program in each language, which matches_test.py sends from world to world.
add_executable(test-cpp-follower follower.cpp)
target_link_libraries(test-cpp-follower PRIVATE orrery::client)
target_compile_options(test-cpp-follower PRIVATE ${unoptimised})
add_executable(test-c-follower follower.c)
target_link_libraries(test-c-follower PRIVATE orrery::c)
set_target_properties(test-c-follower PROPERTIES
  C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX COMPILE_OPTIONS "-Wall;-Wextra;-Wpedantic")
orrery_python_tests(matches_test PythonFollows CppFollows CFollows BotsFollow)

# It is compiled as C99, and linked as C++ to get a sanitizer's run-time library.
add_executable(orrery-c-example ${PROJECT_SOURCE_DIR}/clients/c/example.c)
target_link_libraries(orrery-c-example PRIVATE orrery::c)
set_target_properties(orrery-c-example PROPERTIES
  C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX COMPILE_OPTIONS "-Wall;-Wextra;-Wpedantic")

# Mono cannot load a library that was built for a sanitizer.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_program(ORRERY_MCS mcs REQUIRED)
  file(GLOB binding CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/clients/csharp/*.cs)
  set(mcs ${ORRERY_MCS} -debug -warn:4 -warnaserror -codepage:utf8)
  add_custom_command(OUTPUT csharp_tests.exe follower.exe Orrery.Client.dll
    COMMAND ${mcs} -target:library -out:Orrery.Client.dll ${binding}
    COMMAND ${mcs} -r:Orrery.Client.dll -out:csharp_tests.exe ${CMAKE_CURRENT_SOURCE_DIR}/CSharpTests.cs
    COMMAND ${mcs} -r:Orrery.Client.dll -out:follower.exe ${CMAKE_CURRENT_SOURCE_DIR}/Follower.cs
    DEPENDS ${binding} Follower.cs CSharpTests.cs VERBATIM)
  add_custom_target(csharp ALL DEPENDS csharp_tests.exe)
  orrery_python_tests(native_test CSharp)
  orrery_python_tests(matches_test CSharpFollows)
endif()
