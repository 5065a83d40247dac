# orrery_embed_scenes(TARGET FILE...) builds scene files into a program, which then finds them from
# any directory. The target's sources include "embedded_scenes.hpp", and pass `embedded_scenes()`
# as their Application's `scenes`. Each is named for its file, and the first is the default.
function(orrery_embed_scenes target)
  set(names "")
  set(entries "")
  foreach(scene IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH scene)
    cmake_path(GET scene STEM LAST_ONLY name)
    if(NOT name MATCHES "^[^\"\\]+$" OR name IN_LIST names)
      message(FATAL_ERROR "${scene}: each scene needs a name of its own, with no quote or backslash")
    endif()
    list(APPEND names "${name}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${scene}")
    # Every byte is escaped, so that no text can end the literal.
    file(READ "${scene}" bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND entries "      {\"${name}\", \"${bytes}\"sv},\n")
  endforeach()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_scenes")
  file(CONFIGURE OUTPUT "${folder}/embedded_scenes.hpp" @ONLY CONTENT [[
// Written by orrery_embed_scenes.
#pragma once
#include <orrery/server/server_main.hpp>
static inline std::vector<orrery::BuiltInScene> embedded_scenes() {
  using std::string_view_literals::operator""sv;
  return {
@entries@  };
}
]])
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
endfunction()
