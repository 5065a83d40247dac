if(ORRERY_SERVER)
  orrery_find_library(xxhash HEADER xxhash.h LIBRARY xxhash)
else()
  # A predictor for players' machines brings its own.
  orrery_find_library(xxhash HEADER xxhash.h)
  target_compile_definitions(xxhash INTERFACE XXH_INLINE_ALL)
endif()

add_library(orrery_ecs STATIC
  src/storage/archetype.cpp
  src/storage/archetype_graph.cpp
  src/storage/byte_stream.cpp
  src/storage/change_log.cpp
  src/storage/chunk_pool.cpp
  src/storage/entity_table.cpp
  src/storage/filter.cpp
  src/storage/flat_table.cpp
  src/storage/leaves.cpp
  src/storage/pages.cpp
  src/storage/raw_buffer.cpp
  src/storage/registry.cpp
  src/storage/resources.cpp
  src/storage/safety.cpp
  src/storage/storage.cpp
  src/storage/storage_batches.cpp
  src/storage/storage_groups.cpp
  src/storage/storage_hierarchy.cpp
  src/storage/world.cpp
  src/query/change_tracker.cpp
  src/query/query_core.cpp
  src/query/selection.cpp
  src/diagnostics/declaration_warnings.cpp
  src/diagnostics/failed_entity.cpp
  src/diagnostics/logger.cpp
  src/diagnostics/signal_stack.cpp
  src/diagnostics/text.cpp
  src/diagnostics/whereabouts.cpp
  src/jobs/arena.cpp
  src/jobs/commands.cpp
  src/jobs/delayed_commands.cpp
  src/jobs/job_pool.cpp
  src/jobs/jobs.cpp
  src/jobs/keyed_records.cpp
  src/jobs/parallel_playback.cpp
  src/jobs/simd.cpp
  src/jobs/trace.cpp
  src/spatial/cell_grid.cpp
  src/spatial/nearby.cpp
  src/spatial/noise.cpp
  src/spatial/point_tree.cpp
  src/spatial/point_tree_build.cpp
  src/spatial/point_tree_parallel.cpp
  src/spatial/point_tree_search.cpp
  src/spatial/spatial_index.cpp
  src/spatial/transform_update.cpp
  src/schedule/debug_drawing.cpp
  src/schedule/debug_drawings.cpp
  src/schedule/lookup_prefetcher.cpp
  src/schedule/module.cpp
  src/schedule/observer.cpp
  src/schedule/plan.cpp
  src/schedule/schedule.cpp
  src/schedule/system_needs.cpp
  src/schedule/system_order.cpp
  src/schedule/system_step.cpp
  src/snapshot/saved_commands.cpp
  src/snapshot/saved_world.cpp
  src/snapshot/state_hash.cpp
  src/snapshot/world_copy.cpp
  src/snapshot/world_restore.cpp
  src/rewind/past.cpp
  src/rewind/past_nearby.cpp
  src/rewind/pose_history.cpp
  src/rewind/rewind.cpp
  src/game/asset.cpp
  src/game/event_log.cpp
  src/prediction/mirror.cpp
  src/prediction/prediction.cpp
  src/prediction/prediction_codec.cpp)
add_library(orrery::ecs ALIAS orrery_ecs)
orrery_layers(orrery_ecs src storage query diagnostics jobs spatial schedule snapshot rewind game prediction)
target_include_directories(orrery_ecs PUBLIC include PRIVATE src)
target_compile_features(orrery_ecs PUBLIC cxx_std_20)
target_link_libraries(orrery_ecs PRIVATE Threads::Threads xxhash)

# These travel to every user of the target. A fused multiply-add rounds differently from one
# processor to the next, and a square root that may set errno cannot be vectorised.
target_compile_options(orrery_ecs PUBLIC -ffp-contract=off -fno-math-errno)
# On arm64 Linux a plain char is unsigned, so a system that widens one would get another number.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  target_compile_options(orrery_ecs PUBLIC -fsigned-char)
endif()
# For Windows, g++ puts AVX values on a stack that it has not aligned for them (its bug 54412).
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(orrery_ecs PUBLIC -Wa,-muse-unaligned-vector-move)
endif()

# The private headers, for the tests and the benchmarks.
add_library(orrery_ecs_internals INTERFACE)
target_include_directories(orrery_ecs_internals INTERFACE src)
target_link_libraries(orrery_ecs_internals INTERFACE orrery::ecs)

add_subdirectory(physics)
if(ORRERY_SERVER)
  add_subdirectory(navigation)
endif()

# A predictor is a shared library that has both in it, and shows none of their symbols.
foreach(library IN ITEMS orrery_ecs orrery_physics)
  set_target_properties(${library} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${library} PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
endforeach()
