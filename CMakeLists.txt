cmake_minimum_required(VERSION 3.25)
project(orrery VERSION 0.1.0 LANGUAGES CXX)

option(ORRERY_TESTS "Build the tests" OFF)
option(ORRERY_BENCHMARKS "Build the benchmarks" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  # The install rules look at what each layer links.
  set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)
  set(import_scope GLOBAL)
  find_program(CCACHE ccache)
  if(CCACHE)
    # With paths relative to the checkout, every checkout shares one cache.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
  endif()
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wnon-virtual-dtor -Wno-psabi)

find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)

# For a library that ships no CMake package. Leave out LIBRARY if it is header-only.
function(orrery_find_library target)
  cmake_parse_arguments(arg "" "HEADER;LIBRARY" "" ${ARGN})
  add_library(${target} INTERFACE IMPORTED ${import_scope})
  find_path(${target}_INCLUDE_DIR ${arg_HEADER} REQUIRED)
  target_include_directories(${target} INTERFACE ${${target}_INCLUDE_DIR})
  if(arg_LIBRARY)
    find_library(${target}_LIBRARY ${arg_LIBRARY} REQUIRED)
    target_link_libraries(${target} INTERFACE ${${target}_LIBRARY})
  endif()
endfunction()

orrery_find_library(xxhash HEADER xxhash.h LIBRARY xxhash)
orrery_find_library(asio HEADER asio.hpp)
target_compile_definitions(asio INTERFACE ASIO_NO_DEPRECATED)
target_link_libraries(asio INTERFACE Threads::Threads)

# A layer can include only the layers that its target links.
add_subdirectory(ecs)
add_subdirectory(protocol)
add_subdirectory(server)
add_subdirectory(clients)
if(PROJECT_IS_TOP_LEVEL)
  include(server/cmake/install.cmake)
endif()

if(ORRERY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(ORRERY_BENCHMARKS)
  add_subdirectory(tests/bench)
endif()
