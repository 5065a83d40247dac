add_executable(orrery-bench arrays.cpp comparison.cpp heroes.cpp iteration.cpp main.cpp)
target_link_libraries(orrery-bench PRIVATE orrery_server_internals orrery_simulations CLI11::CLI11 fmt::fmt)

find_package(EnTT CONFIG QUIET HINTS ${ORRERY_PEERS})
if(EnTT_FOUND)
  target_sources(orrery-bench PRIVATE entt.cpp)
  target_compile_definitions(orrery-bench PRIVATE ORRERY_HAS_ENTT)
  target_link_libraries(orrery-bench PRIVATE EnTT::EnTT)
endif()

# The peers get everything that this processor has. Orrery gets the flags that users get.
set_source_files_properties(arrays.cpp entt.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")
