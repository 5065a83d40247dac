add_executable(orrery-bench arrays.cpp churn.cpp comparison.cpp heroes.cpp iteration.cpp main.cpp rotation.cpp
  rotation_by_hand.cpp)
target_include_directories(orrery-bench PRIVATE ..)
target_link_libraries(orrery-bench PRIVATE orrery_server_internals orrery_simulations CLI11::CLI11 fmt::fmt)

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
