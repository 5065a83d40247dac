orrery_tests(ecs FOLDER .
  FILES storage/change_log_test.cpp storage/component_kinds_test.cpp storage/component_test.cpp
        storage/entity_manager_test.cpp storage/model_test.cpp storage/world_test.cpp
        storage/byte_stream_test.cpp storage/flat_table_test.cpp
        diagnostics/failure_test.cpp diagnostics/logger_test.cpp diagnostics/text_test.cpp
        diagnostics/warnings_test.cpp
        game/below_the_server_test.cpp game/cooldown_test.cpp game/delayed_commands_test.cpp
        game/resources_test.cpp
        query/query_terms_test.cpp query/query_test.cpp
        jobs/commands_test.cpp jobs/job_pool_test.cpp jobs/jobs_test.cpp jobs/parallel_playback_test.cpp
        spatial/math_test.cpp spatial/point_tree_test.cpp spatial/transform_test.cpp
        spatial/elementary_test.cpp spatial/inverse_transform_test.cpp spatial/math_guide_test.cpp
        spatial/pinned_math_test.cpp spatial/ray_test.cpp spatial/rotations_test.cpp
        spatial/shapes_test.cpp spatial/vectors_test.cpp
        schedule/changes_test.cpp schedule/playback_test.cpp schedule/random_test.cpp
        schedule/schedule_test.cpp schedule/system_groups_test.cpp schedule/system_parameters_test.cpp
        schedule/debug_draw_test.cpp
        snapshot/clone_test.cpp snapshot/pinned_bits_test.cpp snapshot/saved_world_test.cpp
        snapshot/state_hash_test.cpp
  LINK orrery_ecs_internals)
# These compare vectorised systems with their baseline twins, so they must at least be inlined.
set_source_files_properties(schedule/schedule_test.cpp spatial/pinned_math_test.cpp
  PROPERTIES COMPILE_OPTIONS $<IF:$<CONFIG:Release>,-O3,-Og>)

# The rest looks at what the compiler makes of our headers, which no sanitizer changes.
if(NOT CMAKE_BUILD_TYPE STREQUAL Release)
  return()
endif()

# Each case of misuse.cpp must fail to compile, with a message that names the mistake.
function(orrery_misuse_test case message)
  add_test(NAME Misuse.${case}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${case} -I${PROJECT_SOURCE_DIR}/ecs/include
            ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
  set_tests_properties(Misuse.${case} PROPERTIES PASS_REGULAR_EXPRESSION "failed[^\n]*${message}")
endfunction()
orrery_misuse_test(UNDECLARED_MEMBER "declare each member of Health")
orrery_misuse_test(UNDECLARED_PARAMETER "a system parameter is a component declared with")
orrery_misuse_test(WRITTEN_SHARED_COMPONENT "a shared component is read-only")
orrery_misuse_test(LIST_PER_ENTITY "takes a List runs once per tick")
orrery_misuse_test(WRITTEN_PARENT "Parent, Child and LocalToWorld are read-only")
orrery_misuse_test(SPANS_AND_VALUES "either spans or single entities")
orrery_misuse_test(BUFFER_AS_VALUE "take a buffer as Buffer<T>")
orrery_misuse_test(RANDOM_OVER_SPANS "takes RandomByEntity")
orrery_misuse_test(MIXED_KINDS "Health mixes kinds")
orrery_misuse_test(UNSAVED_RESOURCE "a resource has a static")
orrery_misuse_test(SAVED_HASH_TABLE "the order of a hash table")

# Only g++ inlines a long system into its AVX2 loop: see docs/building.md.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  function(orrery_vector_test case instruction)
    add_test(NAME Vectorised.${case} COMMAND_EXPAND_LISTS
      COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -O3 -S -o - -I${PROJECT_SOURCE_DIR}/ecs/include
              $<TARGET_PROPERTY:orrery_ecs,INTERFACE_COMPILE_OPTIONS> ${CMAKE_CURRENT_SOURCE_DIR}/vectorised.cpp)
    set_tests_properties(Vectorised.${case} PROPERTIES PASS_REGULAR_EXPRESSION "${instruction}\t[^\n]*%ymm")
  endfunction()
  orrery_vector_test(APlainFunction vsqrtps)
  orrery_vector_test(AFunctionOverSpans vmaxps)
  orrery_vector_test(NothingIsFused vaddsubps)
  set_tests_properties(Vectorised.NothingIsFused PROPERTIES FAIL_REGULAR_EXPRESSION "\tvfn?m(add|sub)")

  set(math_source ${CMAKE_CURRENT_SOURCE_DIR}/vectorised_math.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${math_source})
  file(STRINGS ${math_source} math_systems REGEX "module\\.system<")
  list(LENGTH math_systems math_loops)
  add_test(NAME Vectorised.EveryMathFunction COMMAND_EXPAND_LISTS
    COMMAND sh -c "\"$@\" 2>&1 | grep -c 'typed_system.*loop vectorized using 32 byte'" sh
            ${CMAKE_CXX_COMPILER} -std=c++20 -O3 -S -o /dev/null -fopt-info-vec -I${PROJECT_SOURCE_DIR}/ecs/include
            $<TARGET_PROPERTY:orrery_ecs,INTERFACE_COMPILE_OPTIONS> ${math_source})
  set_tests_properties(Vectorised.EveryMathFunction PROPERTIES PASS_REGULAR_EXPRESSION "^${math_loops}\n")
endif()
