add_library(orrery_client STATIC
  library/src/address.cpp
  library/src/change_report.cpp
  library/src/client.cpp
  library/src/connection.cpp
  library/src/datagram_lane.cpp
  library/src/datagram_poses.cpp
  library/src/datagram_socket.cpp
  library/src/downloads.cpp
  library/src/entity_view.cpp
  library/src/following.cpp
  library/src/host_lookup.cpp
  library/src/input_clock.cpp
  library/src/interpolation.cpp
  library/src/loaded_predictor.cpp
  library/src/numbering.cpp
  library/src/participant.cpp
  library/src/records.cpp
  library/src/render_clock.cpp
  library/src/replica.cpp
  library/src/roster.cpp
  library/src/route.cpp
  library/src/shared_library.cpp
  library/src/system_error.cpp
  library/src/session_datagrams.cpp
  library/src/session.cpp)
add_library(orrery::client ALIAS orrery_client)
target_include_directories(orrery_client PUBLIC library/include)
target_link_libraries(orrery_client PUBLIC orrery::protocol PRIVATE orrery_protocol_internals asio ${CMAKE_DL_LIBS})

# Both go into the C interface's shared library, which shows none of their symbols.
set_target_properties(orrery_protocol orrery_client PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_subdirectory(c)

# The private headers, for the bots and the tests.
add_library(orrery_client_internals INTERFACE)
target_include_directories(orrery_client_internals INTERFACE library/src)
target_link_libraries(orrery_client_internals INTERFACE orrery::client orrery_protocol_internals asio)

if(ORRERY_VIEWER OR ORRERY_BOTS)
  add_library(orrery_client_program INTERFACE)
  target_include_directories(orrery_client_program INTERFACE program)
  target_compile_definitions(orrery_client_program INTERFACE ORRERY_VERSION="${PROJECT_VERSION}")
  target_link_libraries(orrery_client_program INTERFACE orrery::client orrery_protocol_internals CLI11::CLI11)
endif()
if(ORRERY_VIEWER)
  add_subdirectory(viewer)
endif()
if(ORRERY_BOTS)
  add_subdirectory(bots)
endif()
