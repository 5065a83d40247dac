// The private state that saving and restoring a world must reach, and all of it.
#pragma once

#include <memory>

#include <orrery/ecs/world.hpp>

#include "jobs/command_record.hpp"
#include "storage/schedule_memory.hpp"

namespace orrery::detail {

struct WorldImage {
  using Operation = Commands::Operation;
  using Header = Commands::Header;

  static ScheduleMemory& memory(const World& world) { return *world.memory_; }
  static Time& time(World& world) { return world.time_; }

  static ArchetypeGraph& graph(Storage& storage) { return storage.graph_; }
  static EntityTable& entities(Storage& storage) { return storage.entities_; }
  static std::uint64_t& version(Storage& storage) { return storage.version_; }
  static auto& holders(Storage& storage) { return storage.holders_; }
  static auto& child_places(Storage& storage) { return storage.child_places_; }

  static auto& records(EntityTable& table) { return table.records_; }
  static auto& free(auto& table) { return table.free_; }
  static std::size_t& living(EntityTable& table) { return table.living_; }

  static auto& next_sweep(auto& graph) { return graph.next_sweep_; }
  static Column column(ArchetypeGraph& graph, ComponentId component, const void* value) {
    return graph.make_column(component, value);
  }
  static Archetype& archetype(ArchetypeGraph& graph, const std::vector<Column>& columns) {
    return graph.find_or_make(columns);
  }
  /// Frees every archetype, in a way that queries notice.
  static void empty(ArchetypeGraph& graph) {
    ArchetypeGraph fresh(*graph.registry_);
    std::swap(graph.index_, fresh.index_);
    std::swap(graph.archetypes_, fresh.archetypes_);
    ++graph.revision_;
    ++graph.epoch_;
  }

  static KeyedRecords& records(CommandBuffer& buffer) { return buffer.records_; }
  static std::uint32_t stamp(const CommandBuffer& buffer) { return buffer.stamp_; }
  static std::byte* record(const Commands& writer, const Header& header, std::size_t size) {
    return writer.record(header, size);
  }
  static Entity record_creation(const Commands& writer, Operation operation, Entity original,
                                std::span<const ComponentValue> values) {
    return writer.record_creation(operation, original, values);
  }
};

}  // namespace orrery::detail
