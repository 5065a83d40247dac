# Builds the files of server/skeleton into TARGET, as the table that cli/skeleton.hpp declares. The
# list is written out so that a stray file in that folder does not reach users' projects.
function(orrery_embed_skeleton target)
  set(entries "")
  foreach(name IN ITEMS .dockerignore .gitignore CMakeLists.txt Dockerfile README.md arena.toml bot.lua
                        game.cpp game.hpp game_test.cpp main.cpp movement.cpp movement.hpp)
    _orrery_file_as_literal(${PROJECT_SOURCE_DIR}/server/skeleton/${name} literal)
    string(APPEND entries "      {\"${name}\", ${literal}},\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/skeleton/skeleton.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
// Written by orrery_embed_skeleton.
// NOLINTBEGIN
#include "cli/skeleton.hpp"
std::vector<orrery::server::SkeletonFile> orrery::server::skeleton_files() {
  using std::string_view_literals::operator""sv;
  return {
@entries@  };
}
// NOLINTEND
]])
  target_sources(${target} PRIVATE ${source})
endfunction()
