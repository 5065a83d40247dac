# orrery_embed_scenes(TARGET FILE... [ASSETS FILE...]) builds scene files into a program, which then
# finds them from any directory. The target's sources include "embedded_scenes.hpp", and pass
# `embedded_scenes()` as their Application's `scenes`. Each is named for its file, and the first is
# the default. A scene finds each of the ASSETS by the same relative path as its own file does.

# Every byte is escaped, so that no text can end the literal.
function(_orrery_file_as_literal file result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  set(${result} "\"${bytes}\"sv" PARENT_SCOPE)
endfunction()

function(orrery_embed_scenes target)
  cmake_parse_arguments(arg "" "" ASSETS ${ARGN})
  set(constants "")
  set(assets "")
  set(total 0)
  foreach(asset IN LISTS arg_ASSETS)
    cmake_path(ABSOLUTE_PATH asset NORMALIZE)
    if(NOT EXISTS "${asset}" OR IS_DIRECTORY "${asset}")
      message(FATAL_ERROR "${asset}: this asset is not a file")
    endif()
    file(SIZE "${asset}" size)
    math(EXPR total "${total} + ${size}")
    if(total GREATER 16777216)
      message(FATAL_ERROR "${asset}: at most 16 MiB of assets can be built in; ship it as a file")
    endif()
    list(LENGTH assets index)
    list(APPEND assets "${asset}")
    _orrery_file_as_literal("${asset}" literal)
    string(APPEND constants "  [[maybe_unused]] static constexpr auto asset_${index} = ${literal};\n")
  endforeach()

  set(names "")
  set(entries "")
  foreach(scene IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH scene NORMALIZE)
    cmake_path(GET scene STEM LAST_ONLY name)
    if(NOT name MATCHES "^[^\"\\]+$" OR name IN_LIST names)
      message(FATAL_ERROR "${scene}: each scene needs a name of its own, with no quote or backslash")
    endif()
    list(LENGTH names number)
    list(APPEND names "${name}")
    cmake_path(GET scene PARENT_PATH beside)
    set(files "")
    set(index 0)
    foreach(asset IN LISTS assets)
      cmake_path(RELATIVE_PATH asset BASE_DIRECTORY "${beside}")
      string(HEX "${asset}" path)
      string(REGEX REPLACE "(..)" "\\\\x\\1" path "${path}")
      string(APPEND files "{\"${path}\"sv, asset_${index}}, ")
      math(EXPR index "${index} + 1")
    endforeach()
    if(index EQUAL 0)
      set(files "{}")
    else()
      string(APPEND constants
             "  static constexpr orrery::BuiltInScene::File files_${number}[] = {${files}};\n")
      set(files files_${number})
    endif()
    _orrery_file_as_literal("${scene}" literal)
    string(APPEND entries "      {\"${name}\", ${literal}, ${files}},\n")
  endforeach()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_scenes")
  file(CONFIGURE OUTPUT "${folder}/embedded_scenes.hpp" @ONLY CONTENT [[
// Written by orrery_embed_scenes.
#pragma once
#include <orrery/server/server_main.hpp>
static inline std::vector<orrery::BuiltInScene> embedded_scenes() {
  using std::string_view_literals::operator""sv;
@constants@  return {
@entries@  };
}
]])
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
endfunction()
