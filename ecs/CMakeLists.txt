add_library(orrery_ecs STATIC
  src/archetype.cpp
  src/archetype_graph.cpp
  src/arena.cpp
  src/cell_grid.cpp
  src/change_log.cpp
  src/change_tracker.cpp
  src/chunk_pool.cpp
  src/commands.cpp
  src/entity_table.cpp
  src/filter.cpp
  src/job_pool.cpp
  src/jobs.cpp
  src/keyed_records.cpp
  src/leaves.cpp
  src/lookup_prefetcher.cpp
  src/module.cpp
  src/nearby.cpp
  src/noise.cpp
  src/observer.cpp
  src/pages.cpp
  src/plan.cpp
  src/point_tree.cpp
  src/point_tree_build.cpp
  src/point_tree_search.cpp
  src/query_core.cpp
  src/raw_buffer.cpp
  src/registry.cpp
  src/safety.cpp
  src/saved_commands.cpp
  src/saved_world.cpp
  src/schedule.cpp
  src/selection.cpp
  src/simd.cpp
  src/spatial_index.cpp
  src/state_hash.cpp
  src/storage.cpp
  src/storage_batches.cpp
  src/storage_groups.cpp
  src/storage_hierarchy.cpp
  src/system_needs.cpp
  src/system_order.cpp
  src/system_step.cpp
  src/trace.cpp
  src/transform_update.cpp
  src/world.cpp
  src/world_copy.cpp
  src/world_restore.cpp)
add_library(orrery::ecs ALIAS orrery_ecs)
target_include_directories(orrery_ecs PUBLIC include)
target_compile_features(orrery_ecs PUBLIC cxx_std_20)
target_link_libraries(orrery_ecs PRIVATE Threads::Threads xxhash)

# These travel to every user of the target. A fused multiply-add rounds differently from one
# processor to the next, and a square root that may set errno cannot be vectorised.
target_compile_options(orrery_ecs PUBLIC -ffp-contract=off -fno-math-errno)

# The private headers, for the tests and the benchmarks.
add_library(orrery_ecs_internals INTERFACE)
target_include_directories(orrery_ecs_internals INTERFACE src)
target_link_libraries(orrery_ecs_internals INTERFACE orrery::ecs)
