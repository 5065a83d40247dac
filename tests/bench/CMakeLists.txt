if(NOT (TARGET orrery-server AND TARGET orrery-bots))
  message(WARNING "The benchmarks are left out, because they need the server and the bots.")
  return()
endif()

# Replication runs beside a peer in Node, and capacity runs the programs as the e2e tests do.
find_package(GTest REQUIRED)
add_executable(orrery-bench
  comparison.cpp main.cpp report.cpp
  # The ECS
  arrays.cpp compile_time.cpp iteration.cpp structure.cpp structure_arrays.cpp structure_orrery.cpp
  # Simulations
  churn.cpp growth.cpp heroes.cpp heroes_as_objects.cpp ladder.cpp nearest.cpp rotation.cpp
  rotation_by_hand.cpp tenfold.cpp threads.cpp turning.cpp turning_by_libm.cpp
  # The server
  capacity.cpp checkpoint.cpp colyseus.cpp idle.cpp jitter.cpp live_run.cpp one_more_client.cpp
  own_replicator.cpp replication.cpp scaling.cpp
  ../e2e/process.cpp ../e2e/raw_socket.cpp)
target_include_directories(orrery-bench PRIVATE ..)
target_compile_definitions(orrery-bench PRIVATE
  ORRERY_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  ORRERY_COMPILER="${CMAKE_CXX_COMPILER}"
  ORRERY_SOURCE="${PROJECT_SOURCE_DIR}"
  ORRERY_COLYSEUS="${CMAKE_CURRENT_SOURCE_DIR}/colyseus.cjs"
  ORRERY_NODE_MODULES="${PROJECT_SOURCE_DIR}/build/npm/node_modules")
target_link_libraries(orrery-bench PRIVATE
  orrery_client_internals orrery_ecs_internals orrery_server_internals orrery_simulations
  CLI11::CLI11 fmt::fmt GTest::gtest nlohmann_json::nlohmann_json)
add_dependencies(orrery-bench orrery-server orrery-bots)

find_package(EnTT CONFIG QUIET HINTS ${ORRERY_PEERS})
if(EnTT_FOUND)
  target_sources(orrery-bench PRIVATE entt.cpp structure_entt.cpp)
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
  target_sources(orrery-bench PRIVATE nearest_by_nanoflann.cpp)
  target_compile_definitions(orrery-bench PRIVATE ORRERY_HAS_NANOFLANN)
  target_include_directories(orrery-bench SYSTEM PRIVATE ${NANOFLANN_INCLUDE_DIR})
endif()

# The peers get everything that this processor has. Orrery gets the flags that users get.
set_source_files_properties(arrays.cpp entt.cpp structure_arrays.cpp structure_entt.cpp turning_by_libm.cpp
  PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")
# These must give the same bits as Orrery, so they get no fused operations.
set_source_files_properties(heroes_as_objects.cpp nearest_by_nanoflann.cpp rotation_by_hand.cpp
  PROPERTIES COMPILE_OPTIONS -march=native)
