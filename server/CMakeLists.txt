find_package(PostgreSQL REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(zstd REQUIRED)
orrery_find_library(absl_symbolize HEADER absl/debugging/symbolize.h LIBRARY absl_symbolize)
orrery_find_library(http_parser HEADER http_parser.h LIBRARY http_parser)
orrery_find_library(utf8proc HEADER utf8proc.h LIBRARY utf8proc)
orrery_find_library(wslay HEADER wslay/wslay.h LIBRARY wslay)

# It is apart so that only this hot code is inlined hard: see cmake/unity.cmake.
add_library(orrery_replication OBJECT
  src/replication/region_grid.cpp
  src/replication/capture.cpp
  src/replication/channel.cpp
  src/replication/death_log.cpp
  src/replication/feed.cpp
  src/replication/feed_reader.cpp
  src/replication/snapshot_builder.cpp
  src/replication/interest.cpp
  src/replication/large_areas.cpp
  src/replication/movers.cpp
  src/replication/nearest_movers.cpp
  src/replication/placements.cpp
  src/replication/projected_box.cpp
  src/replication/publisher.cpp
  src/replication/relocation.cpp
  src/replication/sampler.cpp
  src/replication/stream.cpp
  src/replication/stream_list.cpp
  src/replication/streams.cpp
  src/replication/subscriptions.cpp)
target_include_directories(orrery_replication PRIVATE include src)
target_link_libraries(orrery_replication PRIVATE orrery::ecs orrery_protocol_internals)

add_library(orrery_server STATIC
  $<TARGET_OBJECTS:orrery_replication>
  src/base/base64url.cpp
  src/base/blocking_pool.cpp
  src/base/case_folding.cpp
  src/base/cpu_quota.cpp
  src/base/crash_report.cpp
  src/base/input_error.cpp
  src/base/json.cpp
  src/base/log.cpp
  src/base/process.cpp
  src/base/read_file.cpp
  src/base/admin_request.cpp
  src/base/secret.cpp
  src/base/spelling.cpp
  src/base/tick_times.cpp
  src/codec/component_codec.cpp
  src/codec/entity_label.cpp
  src/codec/struct_codec.cpp
  src/codec/json_codec.cpp
  src/codec/word_codec.cpp
  src/codec/world_dump.cpp
  src/scene/assets.cpp
  src/scene/bake.cpp
  src/scene/body_edits.cpp
  src/scene/component_reader.cpp
  src/scene/document.cpp
  src/scene/entity_baker.cpp
  src/scene/expression.cpp
  src/scene/entity_counter.cpp
  src/scene/gltf_buffers.cpp
  src/scene/layout_reader.cpp
  src/scene/scene_listing.cpp
  src/scene/outline.cpp
  src/scene/populate.cpp
  src/scene/scene_edits.cpp
  src/scene/scene_file.cpp
  src/scene/scene_loader.cpp
  src/scene/toml_precheck.cpp
  src/scene/source.cpp
  src/scene/vocabulary.cpp
  src/simulation/entity_changes.cpp
  src/simulation/entry_applier.cpp
  src/simulation/admin_edit.cpp
  src/simulation/finite_check.cpp
  src/simulation/keys.cpp
  src/simulation/lag_bound.cpp
  src/simulation/ledger.cpp
  src/simulation/match_rules.cpp
  src/simulation/parcel.cpp
  src/simulation/simulation.cpp
  src/persistence/added_worlds.cpp
  src/persistence/archive.cpp
  src/persistence/blocks.cpp
  src/persistence/catalogue.cpp
  src/persistence/checkpoint_file.cpp
  src/persistence/disk.cpp
  src/persistence/disk_writer.cpp
  src/persistence/durable_world.cpp
  src/persistence/field_match.cpp
  src/persistence/restorable_simulation.cpp
  src/persistence/journal_file.cpp
  src/persistence/losses.cpp
  src/persistence/parcel_upgrade.cpp
  src/persistence/recorder.cpp
  src/persistence/replay_advice.cpp
  src/persistence/replayer.cpp
  src/persistence/retention.cpp
  src/persistence/setup.cpp
  src/persistence/upgrade.cpp
  src/persistence/value_match.cpp
  src/players/admission.cpp
  src/players/event_dispatcher.cpp
  src/players/player_queues.cpp
  src/players/outbox_file.cpp
  src/players/player_sessions.cpp
  src/players/prediction_sender.cpp
  src/players/public_key.cpp
  src/players/scenery_search.cpp
  src/players/token.cpp
  src/players/player_connection.cpp
  src/exchange/traffic_sampler.cpp
  src/exchange/world_refusal.cpp
  src/store/leases.cpp
  src/store/postgres.cpp
  src/store/queues.cpp
  src/store/schema.cpp
  src/store/seating.cpp
  src/store/servers.cpp
  src/store/sqlite.cpp
  src/store/store_thread.cpp
  src/matches/account_writer.cpp
  src/matches/cluster.cpp
  src/matches/match_host.cpp
  src/matches/matchmaker.cpp
  src/matches/reservations.cpp
  src/matches/store_joins.cpp
  src/matches/world_requests.cpp
  src/network/address_range.cpp
  src/network/asset_sender.cpp
  src/network/client_meter.cpp
  src/network/connection.cpp
  src/network/datagram_lane.cpp
  src/network/datagram_port.cpp
  src/network/datagram_router.cpp
  src/network/datagram_session.cpp
  src/network/descriptor_budget.cpp
  src/network/http_exchange.cpp
  src/network/http_guard.cpp
  src/network/http_matches.cpp
  src/network/http_page.cpp
  src/network/http_predictor.cpp
  src/network/http_request.cpp
  src/network/http_response.cpp
  src/network/http_routes.cpp
  src/network/http_status.cpp
  src/network/io_thread.cpp
  src/network/metrics.cpp
  src/network/network.cpp
  src/network/proxy.cpp
  src/network/send_window.cpp
  src/network/session.cpp
  src/network/session_handshake.cpp
  src/network/tls_handler.cpp
  src/network/websocket.cpp
  src/runtime/admin.cpp
  src/runtime/agones.cpp
  src/runtime/credentials.cpp
  src/runtime/exposure.cpp
  src/runtime/host.cpp
  src/runtime/reporter.cpp
  src/runtime/admin_bandwidth.cpp
  src/runtime/admin_clients.cpp
  src/runtime/admin_drawings.cpp
  src/runtime/admin_navigation.cpp
  src/runtime/admin_reports.cpp
  src/runtime/admin_routes.cpp
  src/runtime/admin_search.cpp
  src/runtime/serve.cpp
  src/runtime/supervisor.cpp
  src/runtime/supervisor_matches.cpp
  src/runtime/admin_tracing.cpp
  src/runtime/tick_costs.cpp
  src/runtime/file_watcher.cpp
  src/runtime/ground_answer.cpp
  src/runtime/handover.cpp
  src/runtime/reloader.cpp
  src/runtime/trial.cpp
  src/runtime/trial_process.cpp
  src/runtime/watch.cpp
  src/runtime/world_request.cpp
  src/runtime/served_world.cpp
  src/runtime/tick_scheduler.cpp
  src/cli/bake_command.cpp
  src/cli/command_line.cpp
  src/cli/determinism_check.cpp
  src/cli/match_flags.cpp
  src/cli/new_command.cpp
  src/cli/output_file.cpp
  src/cli/replay.cpp
  src/cli/schema_command.cpp
  src/cli/schema_cpp.cpp
  src/cli/schema_csharp.cpp
  src/cli/schema_model.cpp
  src/cli/schema_python.cpp
  src/cli/schema_text.cpp
  src/cli/schema_typescript.cpp
  src/cli/serve_recording.cpp
  src/cli/server_main.cpp
  src/cli/serving_flags.cpp
  src/cli/settings.cpp
  src/cli/simulate.cpp
  src/cli/site_names.cpp
  src/cli/token_command.cpp
  src/cli/watched_run.cpp
  src/harness/test_world.cpp)
add_library(orrery::server ALIAS orrery_server)
orrery_layers(orrery_server src
  base codec scene simulation replication|persistence players exchange store matches network runtime cli harness)
target_include_directories(orrery_server PUBLIC include PRIVATE src)
target_link_libraries(orrery_server
  PUBLIC orrery::ecs orrery::physics orrery::navigation
  PRIVATE orrery_protocol_internals absl_symbolize asio CLI11::CLI11 fmt::fmt http_parser
          nlohmann_json::nlohmann_json OpenSSL::Crypto PostgreSQL::PostgreSQL spdlog::spdlog SQLite::SQLite3
          tomlplusplus::tomlplusplus utf8proc
          wslay xxhash zstd::libzstd_shared)

include(${PROJECT_SOURCE_DIR}/clients/web/page.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/web_packages.cmake)
endif()
orrery_embed_page(src/network/http_page.cpp)

# The private headers, for the tests and the benchmarks.
add_library(orrery_server_internals INTERFACE)
target_include_directories(orrery_server_internals INTERFACE src)
target_link_libraries(orrery_server_internals INTERFACE orrery::server orrery_protocol_internals)

include(cmake/embed_scenes.cmake)
include(cmake/embed_skeleton.cmake)
orrery_embed_skeleton(orrery_server)
include(cmake/precompile.cmake)
add_subdirectory(simulations)
