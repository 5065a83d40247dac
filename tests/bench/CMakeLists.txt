# Replication runs beside a peer in Node, and capacity runs the programs as the e2e tests do.
find_package(GTest REQUIRED)
add_executable(orrery-bench
  comparison.cpp main.cpp report.cpp
  # The ECS
  arrays.cpp iteration.cpp
  # Simulations
  churn.cpp heroes.cpp rotation.cpp rotation_by_hand.cpp
  # The server
  capacity.cpp checkpoint.cpp colyseus.cpp idle.cpp jitter.cpp live_run.cpp one_more_client.cpp
  own_replicator.cpp replication.cpp scaling.cpp
  ../e2e/process.cpp ../e2e/raw_socket.cpp)
target_include_directories(orrery-bench PRIVATE ..)
target_compile_definitions(orrery-bench PRIVATE
  ORRERY_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  ORRERY_COLYSEUS="${CMAKE_CURRENT_SOURCE_DIR}/colyseus.cjs"
  ORRERY_NODE_MODULES="${PROJECT_SOURCE_DIR}/build/npm/node_modules")
target_link_libraries(orrery-bench PRIVATE
  orrery_client_internals orrery_server_internals orrery_simulations
  CLI11::CLI11 fmt::fmt GTest::gtest nlohmann_json::nlohmann_json)
add_dependencies(orrery-bench orrery-server orrery-bots)

find_package(EnTT CONFIG QUIET HINTS ${ORRERY_PEERS})
if(EnTT_FOUND)
  target_sources(orrery-bench PRIVATE entt.cpp)
  target_compile_definitions(orrery-bench PRIVATE ORRERY_HAS_ENTT)
  target_link_libraries(orrery-bench PRIVATE EnTT::EnTT)
endif()

# The peers get everything that this processor has. Orrery gets the flags that users get.
set_source_files_properties(arrays.cpp entt.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")
# This one must give the same bits as Orrery, so it gets no fused operations.
set_source_files_properties(rotation_by_hand.cpp PROPERTIES COMPILE_OPTIONS -march=native)
