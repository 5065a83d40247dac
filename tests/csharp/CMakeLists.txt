# The C# client's tests, with the Unity package's scripts and a stand-in for UnityEngine.
file(GLOB binding CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/clients/csharp/*.cs)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cs ${PROJECT_SOURCE_DIR}/clients/unity/*.cs)
add_custom_command(OUTPUT client_tests.exe
  COMMAND ${CMAKE_COMMAND} -E copy ../languages/Orrery.Client.dll .
  COMMAND ${ORRERY_MCS} -debug -warn:4 -warnaserror -codepage:utf8 -r:Orrery.Client.dll
          -out:client_tests.exe ${sources}
  DEPENDS csharp ${binding} ${sources} VERBATIM)
add_custom_target(csharp_client_tests ALL DEPENDS client_tests.exe)
orrery_python_tests(csharp_test CSharpClient CSharpKeepsAlive CSharpInUnity)
orrery_python_tests(unity_package_test UnityPackage)
