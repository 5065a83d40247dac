set(CURSES_NEED_WIDE ON)
find_package(Curses QUIET)
if(NOT CURSES_FOUND)
  orrery_leave_out(orrery-viewer ORRERY_VIEWER "ncurses with wide characters")
  return()
endif()

add_library(orrery_viewer STATIC
  hierarchy.cpp live_view.cpp map.cpp selection.cpp terminal.cpp viewer_session.cpp viewpoint.cpp)
target_include_directories(orrery_viewer PUBLIC . ../program PRIVATE ${CURSES_INCLUDE_DIRS})
target_link_libraries(orrery_viewer
  PUBLIC orrery::client orrery_protocol_internals
  PRIVATE fmt::fmt ${CURSES_LIBRARIES})

add_executable(orrery-viewer main.cpp)
target_link_libraries(orrery-viewer PRIVATE orrery_viewer orrery_client_program)
