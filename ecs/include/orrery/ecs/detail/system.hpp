// The boundary between a typed system and the scheduler: what a system asks for when it is set
// up, and the piece of work that it is given to run.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <orrery/ecs/allocators.hpp>
#include <orrery/ecs/commands.hpp>
#include <orrery/ecs/detail/arena.hpp>
#include <orrery/ecs/detail/query_core.hpp>
#include <orrery/ecs/position.hpp>
#include <orrery/ecs/random.hpp>
#include <orrery/ecs/time.hpp>

namespace orrery {
class JobPool;
class Jobs;
}  // namespace orrery

namespace orrery::detail {

class PointTree;

/// The values of one list, queue or multi-map in this tick.
struct Channel {
  std::vector<std::byte> bytes;
  /// For a queue, how many have been popped. For a multi-map, how many have been sorted.
  std::size_t done = 0;

  template <class T>
  std::span<T> values() {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
};

struct ObservedChanges {
  std::vector<Entity> added;
  std::vector<Entity> removed;
  std::vector<Entity> changed;
};

/// Why a system has a query besides its own rows.
enum class Role : std::uint8_t { query, requirement, lookup, singleton, optional_singleton };

/// The scheduler derives a system's access from these calls. What they return lives as long as
/// the system does.
class SystemSetup {
 public:
  SystemSetup() = default;
  SystemSetup(const SystemSetup&) = delete;
  SystemSetup& operator=(const SystemSetup&) = delete;
  virtual ~SystemSetup() = default;

  /// The entities that the system runs for.
  virtual QueryCore& rows() = 0;
  virtual std::shared_ptr<QueryCore> query(Role role) = 0;
  virtual const PointTree& spatial_index(Filter filter) = 0;
  virtual const ObservedChanges& observe(const ComponentType& type) = 0;
  /// With no point, the first one after the system.
  virtual CommandBuffer& commands(std::optional<Playback> point) = 0;
  // A channel is known by an address that is unique to its kind and its value type.
  virtual KeyedRecords& channel_writer(const void* channel, std::size_t value_size) = 0;
  virtual Channel& channel_reader(const void* channel, const char* kind, bool writes) = 0;
  /// The system then runs alone.
  virtual World& whole_world() = 0;
  virtual void uses_jobs() = 0;
  /// Something beside the components, known by an address. One that writes it runs on one thread.
  virtual void uses(const void* resource, bool writes) = 0;
  virtual void takes_copy_of(const ComponentType& type) = 0;

  /// For a parameter that uses an extension. It claims no access to any component.
  virtual World& host() = 0;
  /// How many threads may run the system.
  [[nodiscard]] virtual unsigned lanes() const = 0;
  [[nodiscard]] virtual std::string_view system_name() const = 0;
  // For a parameter that has parallel loops, or vector code, of its own.
  virtual JobPool& pool() = 0;
  [[nodiscard]] virtual bool wide() const = 0;
};

struct Task {
  /// For a once-per-tick system: no chunk, and one row that holds no entity.
  Rows rows;
  const Entity* entities;
  /// By row, up to the last that this thread has been given. Empty unless the system takes both its
  /// own Position and a Nearby.
  std::span<const Position> positions;
  unsigned lane;
  bool by_spans;
  Time time;
  Random random;
  Arena* temp;
  Allocators allocators;
  Jobs* jobs;

  [[nodiscard]] Turn turn(std::size_t row) const {
    return {entities[row].id(), entities[row].index(), lane, !by_spans};
  }
};

class System {
 public:
  System() = default;
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  virtual ~System() = default;

  /// Bits of `needs`.
  [[nodiscard]] virtual unsigned need() const = 0;
  /// Called on the tick thread, before the tick's tasks.
  virtual void prepare() const {}
  virtual void run_baseline(const Task& task) const = 0;
  virtual void run_wide(const Task& task) const { run_baseline(task); }
};

using SystemFactory = std::unique_ptr<System> (*)(SystemSetup&);
using Hook = void (*)(World&);

/// A system, or a group of them.
struct SystemDefinition {
  enum class Rank : std::uint8_t { first, middle, last };

  std::string name;
  /// Null for a group.
  SystemFactory make = nullptr;
  std::string group = "Simulation";
  std::vector<std::string> after{};
  std::vector<std::string> before{};
  Rank rank = Rank::middle;
  std::uint64_t period = 1;
  bool (*condition)(const World&) = nullptr;
  bool enabled = true;
  Hook on_create = nullptr;
  Hook on_start = nullptr;
  Hook on_stop = nullptr;
  Hook on_destroy = nullptr;
};

}  // namespace orrery::detail
