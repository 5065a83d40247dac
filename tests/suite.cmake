# How a folder of tests becomes a program, and its tests become CTest's.
find_package(GTest REQUIRED)
include(GoogleTest)

# Optimising the tests' own code would take far longer than it saves. With g++, -Og is the quickest.
set(unoptimised $<IF:$<CXX_COMPILER_ID:GNU>,-Og,-O0>)

if(CMAKE_BUILD_TYPE STREQUAL Release)
  add_library(no_threads OBJECT support/no_threads.cpp)
endif()

# orrery_tests(NAME [FOLDER folder] FILES ... LINK ... [DEFINE ...] [ALONE pattern] [NO_THREADS])
#
# Builds NAME_tests from FILES, which are in the folder NAME unless FOLDER names another. The tests
# that ALONE matches run with no other beside them. A suite marked NO_THREADS is left out under
# ThreadSanitizer, and a release build fails any of its tests that starts a thread.
function(orrery_tests name)
  cmake_parse_arguments(arg "NO_THREADS" "ALONE;FOLDER" "FILES;LINK;DEFINE" ${ARGN})
  if(arg_NO_THREADS AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
    return()
  endif()
  if(NOT arg_FOLDER)
    set(arg_FOLDER ${name})
  endif()
  # CMake would take ./a.cpp and a.cpp for two files, and lose what is set on one.
  if(NOT arg_FOLDER STREQUAL .)
    list(TRANSFORM arg_FILES PREPEND ${arg_FOLDER}/)
  endif()

  set(target ${name}_tests)
  add_executable(${target} ${arg_FILES})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_BINARY_DIR}/tests/snippets)
  target_compile_definitions(${target} PRIVATE ${arg_DEFINE})
  target_compile_options(${target} PRIVATE ${unoptimised})
  target_link_libraries(${target} PRIVATE ${arg_LINK} GTest::gmock_main)
  if(arg_NO_THREADS AND TARGET no_threads)
    target_link_libraries(${target} PRIVATE no_threads)
  endif()

  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST TEST_FILTER "*-${arg_ALONE}"
    PROPERTIES TIMEOUT 300 LABELS ${name})
  if(arg_ALONE)
    gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST TEST_FILTER "${arg_ALONE}"
      PROPERTIES TIMEOUT 300 LABELS ${name} RUN_SERIAL ON)
  endif()
endfunction()

# The system's own comes first, because that is the one that has its flatbuffers package.
find_program(ORRERY_PYTHON python3 HINTS /usr/bin REQUIRED)

# Each class of a unittest module is one test to CTest.
function(orrery_python_tests module)
  foreach(class IN LISTS ARGN)
    add_test(NAME ${class} COMMAND ${ORRERY_PYTHON} -B -W error -m unittest -v ${module}.${class}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${class} PROPERTIES TIMEOUT 180
      ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/clients/python:${PROJECT_SOURCE_DIR}/tests/languages;ORRERY_BUILD=${PROJECT_BINARY_DIR}")
  endforeach()
endfunction()
