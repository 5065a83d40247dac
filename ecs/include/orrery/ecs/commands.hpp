// Deferred changes to a world. Jobs record them side by side, and they take effect in
// an order that does not depend on the threads: by sort key, then in the order of recording.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <orrery/ecs/component.hpp>
#include <orrery/ecs/detail/extension.hpp>
#include <orrery/ecs/detail/storage.hpp>
#include <orrery/ecs/entity.hpp>
#include <orrery/ecs/job.hpp>

namespace orrery {

class CommandBuffer;
class Schedule;
class World;

namespace detail {
class ParallelPlayback;
class SystemStep;

/// Calls the buffer's `reclaim_ids` for every component.
void reclaim_all_ids(CommandBuffer& buffer, Storage& storage, std::uint64_t version,
                     std::uint64_t salt);
}  // namespace detail

/// Records changes to a world, to be applied later. As a parameter of a system, its commands are
/// applied at the first playback point after the system, system by system.
///
/// A command that World would refuse by then, such as one on a dead entity, is skipped, and counted
/// in Schedule::skipped_commands.
class Commands : public Ordered<Commands> {
 public:
  /// Returns a copy whose commands are delayed, as in `commands.after(2).destroy(bullet)`.
  ///
  /// The delay starts where the commands would have been played, is rounded to the nearest tick,
  /// and ends at Playback::end_simulation. Waiting commands are part of the world's state, and cost
  /// no time. An entity that a delayed command creates can be named only by commands with the same
  /// delay. Throws Error for a NaN, or for more than 10^9 seconds.
  [[nodiscard]] Commands after(float seconds) const;

  /// Creates an entity with these components, and returns a temporary id for it.
  ///
  /// Only this buffer's later commands understand that id. They may target it or have it in a
  /// value, and playback puts the real id in its place. If a system or a handler writes it straight
  /// into a component, it names no living entity until playback.
  template <ValueComponent... Ts>
  Entity create(const Ts&... components) const {  // NOLINT(modernize-use-nodiscard)
    const std::array<detail::ComponentValue, sizeof...(Ts)> values{
        detail::ComponentValue{&component_type<Ts>, &components}...};
    return record_creation(Operation::create, {}, values);
  }

  /// Copies an entity and its Linked group, as World::instantiate does. Returns a temporary id, as
  /// `create` does.
  Entity instantiate(Entity original) const {  // NOLINT(modernize-use-nodiscard)
    return record_creation(Operation::instantiate, original, {});
  }

  /// Destroys an entity and its Linked group, as World::destroy does.
  void destroy(Entity entity) const { record(Operation::destroy, entity); }

  /// Adds a component, or overwrites it if the entity has it at playback.
  template <ValueComponent T>
  void add(Entity entity, const T& value = {}) const {
    record(Operation::add, entity, &component_type<T>, &value, 1);
  }

  /// Adds a buffer with a copy of these elements, in place of any that the entity has at playback.
  template <BufferComponent T>
  void add(Entity entity, std::span<const T> elements = {}) const {
    record(Operation::add, entity, &component_type<T>, elements.data(), elements.size());
  }

  /// Appends an element to a buffer. It adds the buffer too, if the entity lacks it at playback.
  template <BufferComponent T>
  void append(Entity entity, const T& element) const {
    record(Operation::append, entity, &component_type<T>, &element, 1);
  }

  /// Overwrites a component. The command is skipped if the entity lacks the component at playback.
  template <ValueComponent T>
  void set(Entity entity, const T& value) const {
    record(Operation::set, entity, &component_type<T>, &value, 1);
  }

  /// Removes a component, if the entity has it at playback.
  template <Component T>
  void remove(Entity entity) const {
    record(Operation::remove, entity, &component_type<T>);
  }

  /// Switches a component on or off. The command is skipped if the entity lacks it at playback.
  template <EnableableComponent T>
  void set_enabled(Entity entity, bool enabled) const {
    record(enabled ? Operation::enable : Operation::disable, entity, &component_type<T>);
  }

  /// @private For Orrery's own use.
  Commands(CommandBuffer& buffer, const detail::Turn& turn) : Ordered(turn), buffer_(&buffer) {}

 private:
  friend CommandBuffer;
  friend detail::WorldImage;
  enum class Operation : std::uint8_t {
    create,
    instantiate,
    destroy,
    add,
    append,
    set,
    remove,
    enable,
    disable,
    fill_in,
  };
  struct Header;

  [[nodiscard]] Entity record_creation(Operation operation, Entity original,
                                       std::span<const detail::ComponentValue> values) const;
  void record(Operation operation, Entity entity, const ComponentType* type = nullptr,
              const void* values = nullptr, std::size_t count = 0) const;
  /// Returns the room that follows the header.
  [[nodiscard]] std::byte* record(const Header& header, std::size_t size) const;

  CommandBuffer* buffer_;
  float delay_ = 0;
};

/// The points in a tick at which recorded commands are applied, in the order in which they come.
enum class Playback : std::uint8_t {
  begin_initialization,  ///< Before the group "Initialization".
  end_initialization,    ///< After the group "Initialization".
  begin_simulation,      ///< Before the group "Simulation".
  end_simulation,        ///< After the group "Simulation".
  begin_presentation,    ///< Before the group "Presentation".
};

/// A system parameter: Commands that are applied at the given point, in this tick or else in the
/// next.
template <Playback Point>
struct CommandsAt : Commands {};

/// Holds recorded commands until `play` applies them. Systems need none, because they take
/// Commands.
class CommandBuffer {
 public:
  /// Makes an empty buffer. For parallel use, it needs as many lanes as the JobPool has threads.
  explicit CommandBuffer(unsigned lanes = 1);

  /// Returns Commands that record into this buffer. One thread at a time may use a lane, and each
  /// sort key must stay on one lane. Inside a job, `writer().in(job)` ensures both.
  Commands writer(unsigned lane = 0, std::uint64_t sort_key = 0) {
    return {*this, {.key = sort_key, .lane = lane}};
  }

  /// Returns true if no command is waiting to be played.
  [[nodiscard]] bool empty() const { return records_.empty(); }

  /// Applies the commands and forgets them, even if one throws. Returns how many were skipped.
  std::size_t play(World& world);
  /// Plays the commands, and turns the temporary id in `created` into the real one. It becomes no
  /// entity if its creation was skipped or is delayed. An id that is not one of this buffer's
  /// temporary ids stays as it is.
  std::size_t play_and_resolve(World& world, Entity& created);
  /// Forgets the commands without applying them.
  void clear();

 private:
  friend Commands;
  friend Schedule;
  friend detail::SystemStep;
  friend detail::WorldImage;
  friend void detail::reclaim_all_ids(CommandBuffer& buffer, detail::Storage& storage,
                                      std::uint64_t version, std::uint64_t salt);

  struct alignas(64) Created {
    /// The real id of each temporary entity of a lane, once it has been played.
    std::vector<Entity> entities;
  };

  /// Takes this buffer's temporary ids out of a component, in the blocks written
  /// at `version` or later, and leaves stand-ins for playback to replace. `salt` must differ
  /// between buffers and ticks.
  void reclaim_ids(detail::Storage& storage, const ComponentType& type, std::uint64_t version,
                   std::uint64_t salt);
  // These return how many were skipped. A Target is the world's Storage or a ParallelPlayback.
  std::size_t apply_all(World& world, detail::ParallelPlayback& parallel);
  template <class Target>
  std::size_t apply_some(World& world, Target& target,
                         std::span<const detail::KeyedRecords::Record> records);
  void fetch_ahead(const detail::EntityTable& entities,
                   std::span<const detail::KeyedRecords::Record> coming, bool whole_row);
  template <class Target>
  bool apply(detail::Storage& storage, Target& target, std::byte* record);
  template <class Target>
  bool create(detail::Storage& storage, Target& target, const Commands::Header& header,
              std::byte* values);
  /// Moves a delayed command to the world's buffer for the tick that it is due in.
  void postpone(World& world, std::byte* record);
  /// Fills `values_`, whose bytes then lie in the record.
  void read_creation(detail::Storage& storage, const Commands::Header& header, std::byte* values,
                     const CommandBuffer* later);
  void resolve_all(detail::Storage& storage, const ComponentType& type, std::byte* values,
                   std::size_t count, const CommandBuffer* later = nullptr) const;
  bool fill_in(detail::Storage& storage, const Commands::Header& header, Entity stand_in) const;
  [[nodiscard]] bool owns(Entity temporary) const;
  [[nodiscard]] bool has_created() const;
  Entity& outcome_of(Entity temporary);
  /// For a command that moves to `later`, the result may be a temporary id of that buffer.
  [[nodiscard]] Entity resolve(Entity entity, const CommandBuffer* later = nullptr) const;

  detail::KeyedRecords records_;
  std::vector<Created> created_;
  std::vector<detail::ComponentValue> values_;
  /// Marks this recording's temporary ids, so that any other refuses them.
  std::uint32_t stamp_ = 0;
};

}  // namespace orrery
