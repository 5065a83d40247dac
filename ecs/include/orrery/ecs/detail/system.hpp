// The boundary between a typed system and the scheduler: what a system asks for when it is set
// up, and the piece of work that it is given to run.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <orrery/ecs/detail/selection.hpp>
#include <orrery/ecs/random.hpp>
#include <orrery/ecs/time.hpp>

namespace orrery {
class CommandBuffer;
}

namespace orrery::detail {

class KeyedRecords;
class PointTree;

/// The scheduler derives a system's access from these calls. What they return lives as long as
/// the schedule does.
class SystemSetup {
 public:
  SystemSetup() = default;
  SystemSetup(const SystemSetup&) = delete;
  SystemSetup& operator=(const SystemSetup&) = delete;
  virtual ~SystemSetup() = default;

  virtual Registry& registry() = 0;
  /// Chooses the entities that the system runs for.
  virtual Filter& filter() = 0;
  virtual ComponentId column(const ComponentType& type, bool writes) = 0;
  virtual const Selection& lookup(const ComponentType& type, Filter filter) = 0;
  virtual const PointTree& spatial_index(Filter filter) = 0;
  virtual CommandBuffer& commands() = 0;
  // A list is known by an address that is unique to its value type.
  virtual KeyedRecords& list_writer(const void* list, std::size_t value_size) = 0;
  virtual std::vector<std::byte>& list_reader(const void* list) = 0;
};

struct Task {
  /// For a once-per-tick system: no chunk, and one row that holds no entity.
  Rows rows;
  const Entity* entities;
  unsigned lane;
  Time time;
  Random random;
};

class System {
 public:
  System() = default;
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  virtual ~System() = default;

  [[nodiscard]] virtual bool per_entity() const = 0;
  virtual void run_baseline(const Task& task) const = 0;
  virtual void run_wide(const Task& task) const { run_baseline(task); }
};

using SystemFactory = std::unique_ptr<System> (*)(SystemSetup&);

struct SystemDefinition {
  std::string name;
  SystemFactory make;
  std::vector<std::string> after;
  std::vector<std::string> before;
};

}  // namespace orrery::detail
