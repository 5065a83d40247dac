if(CMAKE_CROSSCOMPILING)
  # The package's flatc would be for the other system, and only its headers are needed.
  orrery_find_library(flatbuffers HEADER flatbuffers/flatbuffers.h)
  add_library(flatbuffers::flatbuffers ALIAS flatbuffers)
  find_program(ORRERY_FLATC flatc REQUIRED)
  add_executable(flatbuffers::flatc IMPORTED)
  set_target_properties(flatbuffers::flatc PROPERTIES IMPORTED_LOCATION ${ORRERY_FLATC})
else()
  find_package(FlatBuffers REQUIRED)
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/orrery_generated.h
  COMMAND flatbuffers::flatc --cpp --cpp-std c++17 -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/orrery.fbs
  DEPENDS orrery.fbs)

# The generated code, for this layer and for tests that forge messages. No public header shows it.
add_library(orrery_wire INTERFACE ${generated}/orrery_generated.h)
target_include_directories(orrery_wire SYSTEM INTERFACE ${generated})
target_link_libraries(orrery_wire INTERFACE flatbuffers::flatbuffers)

add_library(orrery_protocol STATIC
  src/assets.cpp
  src/block_reader.cpp
  src/block_sizes.cpp
  src/block_writer.cpp
  src/component_table.cpp
  src/copies.cpp
  src/datagram_tables.cpp
  src/datagrams.cpp
  src/dtls.cpp
  src/dump.cpp
  src/frame.cpp
  src/json.cpp
  src/match_tables.cpp
  src/messages.cpp
  src/packed.cpp
  src/packing.cpp
  src/plain.cpp
  src/play.cpp
  src/prediction_tables.cpp
  src/printable.cpp
  src/schema.cpp
  src/stream_state.cpp
  src/struct.cpp
  src/tables.cpp
  src/tls.cpp
  src/user_file.cpp
  src/view.cpp
  src/word.cpp)
add_library(orrery::protocol ALIAS orrery_protocol)
target_include_directories(orrery_protocol PUBLIC include PRIVATE internal)
target_compile_features(orrery_protocol PUBLIC cxx_std_20)
target_link_libraries(orrery_protocol PRIVATE orrery_wire nlohmann_json::nlohmann_json OpenSSL::SSL)
if(WIN32)
  target_sources(orrery_protocol PRIVATE src/system_trust_windows.cpp)
  # These include <windows.h>, whose macros, such as CreateEvent, must not reach the other files.
  set_source_files_properties(src/dtls.cpp src/system_trust_windows.cpp src/tls.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(orrery_protocol PRIVATE crypt32)
else()
  target_sources(orrery_protocol PRIVATE src/system_trust.cpp)
endif()

# The headers that the server, the clients and the tests share. They are not installed.
add_library(orrery_protocol_internals INTERFACE)
target_include_directories(orrery_protocol_internals INTERFACE internal)
target_link_libraries(orrery_protocol_internals INTERFACE orrery::protocol)
