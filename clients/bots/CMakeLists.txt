# The C++ build of Lua 5.4, whose errors are exceptions. Its headers are in a folder of their own.
find_path(lua_INCLUDE_DIR lua.hpp PATH_SUFFIXES lua5.4 lua-5.4)
find_library(lua_LIBRARY NAMES lua5.4-c++ lua++5.4 lua++)
if(NOT (lua_INCLUDE_DIR AND lua_LIBRARY))
  orrery_leave_out(orrery-bots ORRERY_BOTS "Lua 5.4 built as C++")
  return()
endif()
add_library(lua INTERFACE IMPORTED)
target_include_directories(lua INTERFACE ${lua_INCLUDE_DIR})
target_link_libraries(lua INTERFACE ${lua_LIBRARY})

# The scripts and the report's style are built into the program. The first script is the default.
set(entries "")
foreach(script IN ITEMS watcher wanderer hunter fighter slow-reader reconnect-storm)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS scripts/${script}.lua)
  file(READ scripts/${script}.lua text)
  string(APPEND entries "{\"${script}\", R\"lua(${text})lua\"},\n")
endforeach()
file(CONFIGURE OUTPUT scripts.inc CONTENT "@entries@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/style.css)
file(READ report/style.css text)
file(CONFIGURE OUTPUT style.inc CONTENT "R\"css(@text@)css\"" @ONLY)

add_library(orrery_bots STATIC
  await_server.cpp bot.cpp bot_worker.cpp dropped_ticks.cpp load_test.cpp plan.cpp poor_link.cpp
  scripted_bot.cpp tokens.cpp
  lua/api.cpp lua/sandbox.cpp lua/script.cpp lua/tables.cpp
  report/histogram.cpp report/html.cpp report/json.cpp report/junit.cpp report/metrics.cpp
  report/plot.cpp report/report.cpp report/table.cpp report/text.cpp report/threshold.cpp
  report/timeline.cpp report/verdict.cpp)
target_include_directories(orrery_bots PUBLIC . ../program PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(orrery_bots
  PUBLIC orrery::client orrery_protocol_internals lua
  PRIVATE orrery_client_internals fmt::fmt nlohmann_json::nlohmann_json)

add_executable(orrery-bots flags.cpp main.cpp outputs.cpp)
target_link_libraries(orrery-bots PRIVATE orrery_bots orrery_client_internals orrery_client_program fmt::fmt)
