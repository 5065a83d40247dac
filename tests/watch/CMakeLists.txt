# Two versions of one game, for the tests of `run --watch`.
foreach(version 1 2)
  add_executable(test-tiny-${version} tiny.cpp)
  target_link_libraries(test-tiny-${version} PRIVATE orrery::server)
  target_compile_definitions(test-tiny-${version} PRIVATE TINY_VERSION=${version})
  target_compile_options(test-tiny-${version} PRIVATE ${unoptimised})
endforeach()
