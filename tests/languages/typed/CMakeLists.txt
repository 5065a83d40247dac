# The code that `schema` generates: a player in each language, against a game of two editions.
add_executable(test-museum-server museum.cpp)
target_link_libraries(test-museum-server PRIVATE orrery::server)
target_compile_options(test-museum-server PRIVATE -O0)

# As docs/typed-code.md has it. The name keeps the game's odd names from clang-tidy's style rules.
add_custom_command(OUTPUT museum.h
  COMMAND test-museum-server schema second --language cpp --namespace museum::net --output museum.h
  DEPENDS test-museum-server VERBATIM)
add_executable(test-cpp-visitor visitor.cpp ${CMAKE_CURRENT_BINARY_DIR}/museum.h)
target_include_directories(test-cpp-visitor PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test-cpp-visitor PRIVATE orrery::client)
target_compile_options(test-cpp-visitor PRIVATE -O0)
