# orrery_layers(TARGET FOLDER LAYER...) makes TARGET refuse to build if a file under FOLDER includes
# one of a later layer, or is in no layer. Each layer is a subfolder, and they go lowest first.
# "a|b" is two layers side by side, of which neither may include the other.
function(orrery_layers target folder)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.[ch]pp)
  # A file that is moved keeps its time, so the check also depends on the list of names.
  set(names ${CMAKE_CURRENT_BINARY_DIR}/${target}.files)
  file(CONFIGURE OUTPUT ${names} CONTENT "@files@" @ONLY)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_layers.cmake)
  add_custom_command(OUTPUT ${target}.layers
    COMMAND ${CMAKE_COMMAND} "-DFOLDER=${folder}" "-DLAYERS=${ARGN}" -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${target}.layers
    DEPENDS ${files} ${names} ${script}
    COMMENT "Checking the layers of ${target}" VERBATIM)
  add_custom_target(${target}_layers DEPENDS ${target}.layers)
  add_dependencies(${target} ${target}_layers)
endfunction()
