# liborrery.so, or orrery.dll: the client library behind a C interface.
add_library(orrery_c SHARED src/client.cpp src/datagrams.cpp src/guard.cpp src/matches.cpp
  src/options.cpp src/predicted.cpp src/reading.cpp src/struct.cpp)
add_library(orrery::c ALIAS orrery_c)
# The second has predictor.h.
target_include_directories(orrery_c PUBLIC include INTERFACE ../library/include)
target_link_libraries(orrery_c PRIVATE orrery::client orrery_protocol_internals)
include(../prediction/exports.cmake)
_orrery_export_only(orrery_c orrery_ ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(orrery_c PROPERTIES
  OUTPUT_NAME orrery
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
