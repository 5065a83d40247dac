# Compiles predictors to WebAssembly from within a native build, which has the server too. The result
# needs none of emscripten's JavaScript. The installed package keeps Orrery's sources for this, in
# folders like the checkout's.

function(_orrery_wasm_command result)
  cmake_path(GET ORRERY_EMXX PARENT_PATH tools)
  # It runs the python3 and the node that are beside it.
  set(${result} ${CMAKE_COMMAND} -E env --modify PATH=path_list_prepend:${tools} ${ORRERY_EMXX}
      -O2 -fwasm-exceptions PARENT_SCOPE)
endfunction()

# The other arguments are the compiler's.
function(_orrery_wasm_compile source object)
  _orrery_wasm_command(emxx)
  cmake_path(GET source FILENAME name)
  cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../..)
  add_custom_command(OUTPUT ${object}
    COMMAND ${emxx} -std=c++20 -DNDEBUG -ffp-contract=off -fno-math-errno
            -I${root}ecs/include -I${root}ecs/physics/include -I${root}clients/library/include
            ${ARGN} -MD -MF ${object}.d -c ${source} -o ${object}
    DEPENDS ${source} DEPFILE ${object}.d
    COMMENT "Compiling ${name} to WebAssembly" VERBATIM COMMAND_EXPAND_LISTS)
endfunction()

# Orrery's own part, with each folder as one unit.
function(_orrery_add_wasm_engine)
  cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../..)
  set(out ${CMAKE_BINARY_DIR}/orrery_wasm)
  # A size has 32 bits here, and all that is narrowed to one counts things that are in memory.
  set(flags -Wno-c++11-narrowing -Wno-tautological-constant-out-of-range-compare -DXXH_INLINE_ALL
            -DTINYGLTF_NO_FS -DTINYGLTF_NO_STB_IMAGE -DTINYGLTF_NO_STB_IMAGE_WRITE -DTINYGLTF_NO_EXTERNAL_IMAGE)
  foreach(header IN ITEMS xxhash.h tiny_gltf.h nlohmann/json.hpp)
    string(MAKE_C_IDENTIFIER orrery_wasm_${header} folder)
    find_path(${folder} ${header} REQUIRED)
    # That folder may also have the system's C library, which must not hide emscripten's.
    list(APPEND flags -idirafter${${folder}})
  endforeach()
  list(REMOVE_DUPLICATES flags)

  file(GLOB folders LIST_DIRECTORIES true ${root}ecs/src/* ${root}ecs/physics/src/*)
  set(objects "")
  foreach(folder IN LISTS folders ITEMS ${root}clients/prediction/src ${root}clients/prediction/wasm)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    # platform.cpp takes their place.
    list(FILTER sources EXCLUDE REGEX "/(job_pool|pages|signal_stack)\\.cpp$")
    list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")
    list(JOIN sources "" text)
    file(RELATIVE_PATH unit ${root} ${folder})
    string(MAKE_C_IDENTIFIER ${unit} unit)
    file(CONFIGURE OUTPUT ${out}/${unit}.cpp CONTENT "@text@" @ONLY)
    cmake_path(GET folder PARENT_PATH layers)
    _orrery_wasm_compile(${out}/${unit}.cpp ${out}/${unit}.o -I${layers} ${flags})
    list(APPEND objects ${out}/${unit}.o)
  endforeach()
  add_custom_target(orrery_wasm_engine DEPENDS ${objects})
  set_target_properties(orrery_wasm_engine PROPERTIES ORRERY_OBJECTS "${objects}")
endfunction()

# The other arguments are its sources.
function(_orrery_add_wasm_predictor target)
  if(NOT TARGET orrery_wasm_engine)
    _orrery_add_wasm_engine()
  endif()
  set(includes "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  get_target_property(objects orrery_wasm_engine ORRERY_OBJECTS)
  list(FILTER ARGN EXCLUDE REGEX "\\.(h|hpp)$")
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(LENGTH objects number)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}/${number}.o)
    _orrery_wasm_compile(${source} ${object}
      "$<$<BOOL:${includes}>:-I$<JOIN:${includes},$<SEMICOLON>-I>>"
      "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},$<SEMICOLON>-D>>")
    list(APPEND objects ${object})
  endforeach()

  set(exports interface new free error start wanted_asset give_asset receive input hear effect frame
              read status)
  list(TRANSFORM exports PREPEND _orrery_predictor_)
  list(JOIN exports "," exports)
  _orrery_wasm_command(emxx)
  set(output ${PROJECT_BINARY_DIR}/lib/${target}.wasm)
  # A link at -O2 would run binaryen, and the one that conda-forge pairs with emscripten is too old.
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/lib
    COMMAND ${emxx} ${objects} -o ${output} -O1 -Wno-version-check --no-entry -sSTANDALONE_WASM -sFILESYSTEM=0
            -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -sEXPORTED_FUNCTIONS=_malloc,_free,${exports}
    DEPENDS ${objects} orrery_wasm_engine
    COMMENT "Linking ${target}.wasm" VERBATIM)
  add_custom_target(${target}_wasm DEPENDS ${output})
  add_dependencies(wasm_predictors ${target}_wasm)
endfunction()
