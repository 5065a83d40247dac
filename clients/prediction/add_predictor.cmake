# orrery_add_predictor(NAME INSTALL FUNCTION FILES FILE...) makes a game's predicted systems into a
# library for its clients. FUNCTION is the one that calls predict<rules>, with its namespaces, and
# NAME is that of the rules.
#
# The target NAME_predictor is lib/libNAME_predictor.so, or on Windows bin/NAME_predictor.dll.
# Its include folders and definitions also go to NAME_predictor_wasm, which is
# lib/NAME_predictor.wasm. That target is there if emscripten's em++ is on the PATH or in
# ORRERY_EMXX, and is built only when it, or wasm_predictors, is asked for.
include(${CMAKE_CURRENT_LIST_DIR}/exports.cmake)
if(NOT CMAKE_CROSSCOMPILING)
  find_program(ORRERY_EMXX em++ DOC "emscripten's C++ compiler, for predictors in WebAssembly")
endif()
if(ORRERY_EMXX AND NOT TARGET wasm_predictors)
  add_custom_target(wasm_predictors)
endif()

function(orrery_add_predictor name)
  cmake_parse_arguments(arg "" INSTALL FILES ${ARGN})
  if(NOT name MATCHES "^[a-z0-9_-]+$" OR NOT arg_FILES OR arg_UNPARSED_ARGUMENTS OR
     NOT arg_INSTALL MATCHES "^(([A-Za-z0-9_:]+)::)?([A-Za-z0-9_]+)$")
    message(FATAL_ERROR "Call orrery_add_predictor(NAME INSTALL FUNCTION FILES FILE...), "
                        "with a NAME of a-z, 0-9, '_' and '-'.")
  endif()
  set(declaration "void ${CMAKE_MATCH_3}(orrery::Module& module);")
  if(CMAKE_MATCH_2)
    set(declaration "namespace ${CMAKE_MATCH_2} { ${declaration} }")
  endif()
  set(target ${name}_predictor)
  set(entry ${CMAKE_CURRENT_BINARY_DIR}/${target}/entry.cpp)
  file(CONFIGURE OUTPUT ${entry} @ONLY CONTENT [[
// Written by orrery_add_predictor.
// NOLINTBEGIN
namespace orrery { class Module; }
@declaration@
namespace orrery::prediction {
const char* predictor_name() { return "@name@"; }
void install_predicted(Module& module) { ::@arg_INSTALL@(module); }
}
// NOLINTEND
]])

  add_library(${target} SHARED ${arg_FILES} ${entry})
  target_link_libraries(${target} PRIVATE orrery::prediction)
  _orrery_export_only(${target} orrery_predictor_ ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  # Nothing else would take the C interface out of the static library.
  target_link_options(${target} PRIVATE LINKER:-u,$<$<PLATFORM_ID:Darwin>:_>orrery_predictor_new)
  # Other systems' linkers do this anyway. A sanitizer's own symbols come from the program.
  if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    CXX_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
  if(ORRERY_EMXX)
    include(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/wasm/build.cmake)
    _orrery_add_wasm_predictor(${target} ${arg_FILES} ${entry})
  endif()
endfunction()
