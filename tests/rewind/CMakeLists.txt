orrery_extract_snippets(rewind.md cpp ../snippets/rewind_guide.inc)

add_library(test_range STATIC range.cpp)
target_include_directories(test_range PUBLIC ..)
target_link_libraries(test_range PUBLIC orrery::server)
target_compile_options(test_range PRIVATE ${unoptimised})

orrery_tests(rewind FOLDER .
  FILES guide_test.cpp latency_test.cpp past_test.cpp
  LINK test_range orrery_server_internals orrery_client_internals)

if(TARGET test_processes)
  add_executable(test-range-server range_main.cpp)
  target_link_libraries(test-range-server PRIVATE test_range)
  target_sources(rewind_tests PRIVATE real_server_test.cpp)
  target_link_libraries(rewind_tests PRIVATE test_processes)
  add_dependencies(rewind_tests test-range-server)
endif()
