# Compiles the files of one target and folder as one translation unit. Most of a file's time goes on
# library headers, so a whole build is several times quicker, and the compiler can inline across the
# files. Their private names must therefore differ. A new file rebuilds only its own folder.
#
# The units whose TARGET/FOLDER matches the pattern ORRERY_UNOPTIMISED are compiled with -O0.
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  # With a sanitizer these are the slowest to optimise, and no test spends its time in them.
  set(ORRERY_UNOPTIMISED
    "orrery(_server/(base|cli|exchange|harness|matches|network|players|runtime|scene|simulation|store)|_c/.*|[-_](bots|viewer)/.*)")
endif()

function(orrery_unify directory)
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    orrery_unify(${child})
  endforeach()

  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(apart TARGET ${target} PROPERTY UNITY_BUILD SET)
    get_target_property(type ${target} TYPE)
    if(apart OR NOT type MATCHES "STATIC_LIBRARY|OBJECT_LIBRARY|SHARED_LIBRARY|EXECUTABLE")
      continue()
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # The units name their files by absolute paths, which would keep checkouts from sharing a cache.
    if(NOT MSVC)
      target_compile_options(${target} PRIVATE -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
    endif()
    # g++ takes an included source for a header, and warns of its private types.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
    # It also rations inlining by the unit, and would leave calls in the innermost loops.
    if(target MATCHES "^orrery_(ecs|physics|navigation|protocol|replication|client)$")
      target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=200>)
    endif()
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory} NORMALIZE)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME folder)
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${folder})
      if(ORRERY_UNOPTIMISED AND "${target}/${folder}" MATCHES "^(${ORRERY_UNOPTIMISED})$")
        get_target_property(binary ${target} BINARY_DIR)
        set_source_files_properties(${binary}/CMakeFiles/${target}.dir/Unity/unity_${folder}_cxx.cxx
          TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS -O0)
      endif()
    endforeach()
  endforeach()
endfunction()
