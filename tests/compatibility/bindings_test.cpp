// Structured bindings of the structs that have gained members since the first release.
#include <type_traits>
#include <vector>

#include <gtest/gtest.h>

#include <orrery/client/interpolation.hpp>
#include <orrery/client/options.hpp>
#include <orrery/client/statistics.hpp>
#include <orrery/ecs/component_type.hpp>
#include <orrery/protocol/welcome.hpp>
#include <orrery/server/server_main.hpp>

namespace {

using orrery::BuiltInScene;
using orrery::ComponentType;
using orrery::FieldType;
using orrery::client::InterpolationSettings;
using orrery::client::Options;
using orrery::client::Statistics;
using orrery::protocol::Welcome;

std::vector<const void*> places(const auto&... members) {
  return {static_cast<const void*>(&members)...};
}

TEST(CompatibleBindings, OfFieldType) {
  FieldType own;
  auto& [kind, size, alignment, fields, enumerators, element] = own;
  EXPECT_EQ(places(kind, size, alignment, fields, enumerators, element),
            places(own.kind, own.size, own.alignment, own.fields, own.enumerators, own.element));
}

TEST(CompatibleBindings, OfComponentType) {
  ComponentType own;
  auto& [name, name_hash, size, alignment, fields, default_value, shared, replicated, to_team,
         to_owner, enableable, singleton, cleanup, per_chunk, buffer, inline_capacity,
         declared_twice] = own;
  EXPECT_EQ(
      places(name, name_hash, size, alignment, fields, default_value, shared, replicated, to_team,
             to_owner, enableable, singleton, cleanup, per_chunk, buffer, inline_capacity,
             declared_twice),
      places(own.name, own.name_hash, own.size, own.alignment, own.fields, own.default_value,
             own.shared, own.replicated, own.to_team, own.to_owner, own.enableable, own.singleton,
             own.cleanup, own.per_chunk, own.buffer, own.inline_capacity, own.declared_twice));
}

TEST(CompatibleBindings, OfBuiltInScene) {
  BuiltInScene own;
  auto& [name, toml] = own;
  EXPECT_EQ(places(name, toml), places(own.name, own.toml));
}

TEST(CompatibleBindings, OfWelcome) {
  Welcome own;
  auto& [version, epoch, application, application_version, scene, tick_rate, ticks_per_snapshot,
         schema, capabilities, max_view, extent, structs, durable] = own;
  EXPECT_EQ(places(version, epoch, application, application_version, scene, tick_rate,
                   ticks_per_snapshot, schema, capabilities, max_view, extent, structs, durable),
            places(own.version, own.epoch, own.application, own.application_version, own.scene,
                   own.tick_rate, own.ticks_per_snapshot, own.schema, own.capabilities,
                   own.max_view, own.extent, own.structs, own.durable));
}

TEST(CompatibleBindings, OfOptions) {
  Options own;
  auto& [encoding, tls, token, world, join, resume, service, retry_for, views, max_memory,
         on_entity, on_snapshot, on_answer, on_event] = own;
  EXPECT_EQ(places(encoding, tls, token, world, join, resume, service, retry_for, views, max_memory,
                   on_entity, on_snapshot, on_answer, on_event),
            places(own.encoding, own.tls, own.token, own.world, own.join, own.resume, own.service,
                   own.retry_for, own.views, own.max_memory, own.on_entity, own.on_snapshot,
                   own.on_answer, own.on_event));
}

TEST(CompatibleBindings, OfStatistics) {
  Statistics own;
  auto& [bytes_received, snapshots, desyncs, reconnections, round_trip] = own;
  EXPECT_EQ(
      places(bytes_received, snapshots, desyncs, reconnections, round_trip),
      places(own.bytes_received, own.snapshots, own.desyncs, own.reconnections, own.round_trip));
}

TEST(CompatibleBindings, OfInterpolationSettings) {
  InterpolationSettings own;
  auto& [history_ticks, max_metres_per_tick] = own;
  EXPECT_EQ(places(history_ticks, max_metres_per_tick),
            places(own.history_ticks, own.max_metres_per_tick));
}

TEST(CompatibleBindings, OfAConstantACopyAndATemporary) {
  const BuiltInScene scene{"a", "b"};
  const auto& [name, toml] = scene;
  static_assert(std::is_same_v<decltype(name), const std::string_view>);
  EXPECT_EQ(places(name, toml), places(scene.name, scene.toml));

  auto [copied_name, copied_toml] = scene;
  copied_name = copied_toml;
  EXPECT_EQ(copied_name, "b");
  EXPECT_EQ(scene.name, "a");

  const auto [ticks, metres] = InterpolationSettings{7, 3};
  EXPECT_EQ(ticks, 7U);
  EXPECT_EQ(metres, 3);
}

}  // namespace
