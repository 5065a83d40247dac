if(NOT (TARGET orrery-server AND TARGET orrery-bots))
  message(WARNING "The benchmarks are left out, because they need the server and the bots.")
  return()
endif()

# Replication runs beside a peer in Node, and capacity runs the programs as the e2e tests do.
find_package(GTest REQUIRED)
add_executable(orrery-bench
  comparison.cpp main.cpp report.cpp
  ecs/arrays.cpp ecs/compile_time.cpp ecs/iteration.cpp ecs/math.cpp ecs/structure.cpp
  ecs/structure_arrays.cpp ecs/structure_orrery.cpp
  simulations/churn.cpp simulations/growth.cpp simulations/heroes.cpp simulations/heroes_as_objects.cpp
  simulations/ladder.cpp simulations/nearest.cpp simulations/rotation.cpp simulations/rotation_by_hand.cpp
  simulations/tenfold.cpp simulations/threads.cpp simulations/turning.cpp simulations/turning_by_libm.cpp
  physics/layout.cpp physics/many_bodies.cpp physics/orrery_engine.cpp physics/overlap.cpp
  physics/queries.cpp physics/rigid_bodies.cpp physics/trial.cpp
  navigation/agents.cpp navigation/crowd.cpp navigation/detour_crowd.cpp navigation/paths.cpp
  navigation/plain_a_star.cpp netcode/netcode.cpp netcode/slow_relay.cpp
  netcode/datagrams.cpp netcode/lossy_network.cpp
  server/capacity.cpp server/checkpoint.cpp server/colyseus.cpp server/idle.cpp server/jitter.cpp
  server/live_run.cpp server/one_more_client.cpp server/own_replicator.cpp server/replication.cpp
  server/scaling.cpp server/serving.cpp
  rooms/colyseus_rooms.cpp rooms/own_rooms.cpp rooms/rooms.cpp
  ../e2e/process.cpp ../e2e/raw_socket.cpp)
target_include_directories(orrery-bench PRIVATE
  . .. ${PROJECT_SOURCE_DIR}/ecs/physics/src ${PROJECT_SOURCE_DIR}/ecs/navigation/src)
target_compile_definitions(orrery-bench PRIVATE
  ORRERY_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  ORRERY_COMPILER="${CMAKE_CXX_COMPILER}"
  ORRERY_SOURCE="${PROJECT_SOURCE_DIR}"
  ORRERY_COLYSEUS="${CMAKE_CURRENT_SOURCE_DIR}/server/colyseus.cjs"
  ORRERY_COLYSEUS_ROOMS="${CMAKE_CURRENT_SOURCE_DIR}/rooms/colyseus_rooms.cjs"
  ORRERY_NEWER_NODE="${PROJECT_SOURCE_DIR}/build/node/bin/node"
  ORRERY_NODE_MODULES="${PROJECT_SOURCE_DIR}/build/npm/node_modules")
target_link_libraries(orrery-bench PRIVATE
  orrery_client_internals orrery_ecs_internals orrery_server_internals orrery_simulations orrery::physics
  CLI11::CLI11 fmt::fmt GTest::gtest nlohmann_json::nlohmann_json)
add_executable(bench-room-server rooms/room_server.cpp)
target_link_libraries(bench-room-server PRIVATE orrery_simulations)
add_dependencies(orrery-bench orrery-server orrery-bots bench-room-server)
foreach(library IN ITEMS Recast Detour DetourCrowd)
  orrery_find_library(peer_${library} HEADER recastnavigation/Recast.h LIBRARY ${library})
  target_link_libraries(orrery-bench PRIVATE peer_${library})
endforeach()

find_package(EnTT CONFIG QUIET HINTS ${ORRERY_PEERS})
if(EnTT_FOUND)
  target_sources(orrery-bench PRIVATE ecs/entt.cpp ecs/structure_entt.cpp)
  target_compile_definitions(orrery-bench PRIVATE ORRERY_HAS_ENTT
    ORRERY_ENTT_HEADERS="$<TARGET_PROPERTY:EnTT::EnTT,INTERFACE_INCLUDE_DIRECTORIES>")
  target_link_libraries(orrery-bench PRIVATE EnTT::EnTT)
endif()
find_package(TBB CONFIG QUIET)
if(TBB_FOUND)
  target_compile_definitions(orrery-bench PRIVATE ORRERY_HAS_TBB)
  target_link_libraries(orrery-bench PRIVATE TBB::tbb)
endif()
find_path(NANOFLANN_INCLUDE_DIR nanoflann.hpp)
if(NANOFLANN_INCLUDE_DIR)
  target_sources(orrery-bench PRIVATE simulations/nearest_by_nanoflann.cpp)
  target_compile_definitions(orrery-bench PRIVATE ORRERY_HAS_NANOFLANN)
  target_include_directories(orrery-bench SYSTEM PRIVATE ${NANOFLANN_INCLUDE_DIR})
endif()
find_package(Bullet QUIET)
if(BULLET_FOUND)
  target_sources(orrery-bench PRIVATE physics/bullet_engine.cpp)
  target_compile_definitions(orrery-bench PRIVATE ORRERY_HAS_BULLET)
  target_include_directories(orrery-bench SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
  target_link_libraries(orrery-bench PRIVATE ${BULLET_LIBRARIES})
endif()

# conda-forge's Jolt needs AVX2. Its CMake target is not used, because in a Release build that
# defines debugging features which the library lacks.
find_library(JOLT_LIBRARY Jolt PATHS ${ORRERY_PEERS} PATH_SUFFIXES lib NO_DEFAULT_PATH)
find_path(JOLT_INCLUDE_DIR Jolt/Jolt.h PATHS ${ORRERY_PEERS} PATH_SUFFIXES include NO_DEFAULT_PATH)
if(JOLT_LIBRARY)
  include(CheckCXXSourceRuns)
  check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"avx2\"); }" ORRERY_HOST_HAS_AVX2)
endif()
if(JOLT_LIBRARY AND ORRERY_HOST_HAS_AVX2)
  target_sources(orrery-bench PRIVATE physics/jolt_engine.cpp)
  target_compile_definitions(orrery-bench PRIVATE ORRERY_HAS_JOLT)
  target_link_libraries(orrery-bench PRIVATE ${JOLT_LIBRARY})
  set_property(SOURCE physics/jolt_engine.cpp PROPERTY COMPILE_DEFINITIONS
    NDEBUG JPH_SHARED_LIBRARY JPH_CROSS_PLATFORM_DETERMINISTIC JPH_OBJECT_STREAM JPH_USE_AVX2 JPH_USE_AVX
    JPH_USE_SSE4_1 JPH_USE_SSE4_2 JPH_USE_LZCNT JPH_USE_TZCNT JPH_USE_F16C)
  set_property(SOURCE physics/jolt_engine.cpp PROPERTY COMPILE_OPTIONS
    -mavx2 -mbmi -mpopcnt -mlzcnt -mf16c -fno-rtti -isystem${JOLT_INCLUDE_DIR})
endif()

# The peers get everything that this processor has. Orrery gets the flags that users get.
set_source_files_properties(
  ecs/arrays.cpp ecs/entt.cpp ecs/structure_arrays.cpp ecs/structure_entt.cpp simulations/turning_by_libm.cpp
  navigation/plain_a_star.cpp
  PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")
# These must give the same bits as Orrery, so they get no fused operations.
set_source_files_properties(
  simulations/heroes_as_objects.cpp simulations/nearest_by_nanoflann.cpp simulations/rotation_by_hand.cpp
  PROPERTIES COMPILE_OPTIONS -march=native)

add_executable(orrery-store-rates store_rates.cpp)
target_link_libraries(orrery-store-rates PRIVATE orrery_server_internals)
