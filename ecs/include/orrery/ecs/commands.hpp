// Deferred changes to a world. Jobs record them side by side, and one thread plays them back in
// an order that does not depend on the threads: by sort key, then in the order of recording.
#pragma once

#include <cstdint>
#include <vector>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/detail/keyed_records.hpp>
#include <orrery/ecs/entity.hpp>

namespace orrery {

class CommandBuffer;
class World;

/// Records into a buffer. As a system parameter, its sort key is the id of the entity being
/// processed, and it is played back at the end of the tick, system by system.
///
/// A command on an entity that is dead by then is skipped and counted.
class Commands {
 public:
  /// Returns a temporary id, which means something only to this buffer's later commands. They may
  /// target it, or have it in a value that they add or set, and playback puts the real id in its
  /// place. A system that writes it straight into a component fails.
  template <Component... Ts>
  Entity create(const Ts&... components) {
    const Entity entity = record_creation(Operation::create, {});
    (add(entity, components), ...);
    return entity;
  }

  /// Returns a temporary id, as `create` does.
  Entity instantiate(Entity original) { return record_creation(Operation::instantiate, original); }

  void destroy(Entity entity) { record(Operation::destroy, entity, nullptr, nullptr); }

  /// Overwrites the component if the entity has it by then.
  template <Component T>
  void add(Entity entity, const T& value = {}) {
    record(Operation::add, entity, &component_type<T>, &value);
  }

  /// Skipped and counted if the entity lacks the component by then.
  template <Component T>
  void set(Entity entity, const T& value) {
    record(Operation::set, entity, &component_type<T>, &value);
  }

  template <Component T>
  void remove(Entity entity) {
    record(Operation::remove, entity, &component_type<T>, nullptr);
  }

 private:
  friend CommandBuffer;
  enum class Operation : std::uint8_t { create, instantiate, destroy, add, set, remove };
  struct Header;

  Commands(CommandBuffer& buffer, unsigned lane, std::uint64_t key)
      : buffer_(&buffer), lane_(lane), key_(key) {}

  Entity record_creation(Operation operation, Entity original);
  void record(Operation operation, Entity entity, const ComponentType* type, const void* value,
              Entity temporary = {});

  CommandBuffer* buffer_;
  unsigned lane_;
  std::uint64_t key_;
};

class CommandBuffer {
 public:
  /// A parallel buffer needs as many lanes as its JobPool has threads.
  explicit CommandBuffer(unsigned lanes = 1);
  CommandBuffer(const CommandBuffer&) = delete;
  CommandBuffer& operator=(const CommandBuffer&) = delete;
  ~CommandBuffer() = default;

  /// One thread at a time may use a lane, and each sort key must stay on one lane.
  Commands writer(unsigned lane = 0, std::uint64_t sort_key = 0) { return {*this, lane, sort_key}; }

  /// Applies the commands and forgets them, also if one throws. Returns how many were skipped.
  std::size_t play(World& world);
  /// Forgets the commands without applying them.
  void clear();

 private:
  friend Commands;

  struct alignas(64) Created {
    /// The real id of each temporary entity of a lane, once it has been played.
    std::vector<Entity> entities;
  };

  bool apply(World& world, std::byte* record);
  [[nodiscard]] Entity resolve(Entity entity) const;

  detail::KeyedRecords records_;
  std::vector<Created> created_;
  /// Marks this recording's temporary ids, so that any other refuses them.
  std::uint32_t stamp_ = 0;
};

}  // namespace orrery
