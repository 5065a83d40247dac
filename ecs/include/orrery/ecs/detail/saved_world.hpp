// All of a world's state in a form that outlives the code: components and fields go by name, values
// have no padding, and nothing depends on chunks, addresses, threads or the order of registration.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <orrery/ecs/detail/leaves.hpp>
#include <orrery/ecs/entity.hpp>

namespace orrery {
class World;
}

namespace orrery::detail {

struct SavedEnumerator {
  std::string name;
  std::int64_t value = 0;

  bool operator==(const SavedEnumerator&) const = default;
};

/// A Leaf.
struct SavedField {
  std::string path;
  FieldKind kind = FieldKind::boolean;
  std::uint64_t size = 0;
  std::vector<SavedEnumerator> enumerators{};

  bool operator==(const SavedField&) const = default;
};

struct SavedType {
  std::string name;
  bool shared = false;
  bool buffer = false;
  bool enableable = false;
  bool per_chunk = false;
  std::vector<SavedField> fields{};

  /// The bytes of one value, whose fields lie end to end.
  [[nodiscard]] std::size_t width() const;
  bool operator==(const SavedType&) const = default;
};

/// One component of some rows. Each row has one value, unless `lengths` or `spans` says otherwise.
struct SavedValues {
  /// A position in SavedWorld::types.
  std::uint32_t type = 0;
  std::uint64_t count = 0;
  std::string bytes{};
  /// For a buffer: how many values each row has.
  std::vector<std::uint32_t> lengths{};
  /// For a shared or a chunk component: how many rows have each value.
  std::vector<std::uint32_t> spans{};
  /// For an enableable one: 1 for each row that is switched off, and otherwise 0.
  std::vector<std::uint8_t> off{};
};

/// Consecutive rows that the change filter takes to have been written at one version.
struct SavedRun {
  std::uint32_t rows = 0;
  std::uint64_t version = 0;
};

struct SavedColumn {
  SavedValues values;
  std::vector<SavedRun> written{};
};

/// An archetype. One that is empty still holds its place in the order of iteration.
struct SavedTable {
  std::vector<Entity> entities{};
  std::vector<SavedColumn> columns{};
};

/// What a reactive system last saw of a component.
struct SavedShadow {
  std::vector<Entity> entities{};
  SavedValues values{};
};

struct SavedSystem {
  std::string name;
  bool created = false;
  bool running = false;
  std::uint64_t last_version = 0;
  std::vector<SavedShadow> shadows{};
};

/// A temporary id's index is the number of its creation within the buffer.
struct SavedCommand {
  /// Files hold these numbers.
  enum class Kind : std::uint8_t {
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

  Kind kind = Kind::create;
  Entity entity{};
  /// Any number for `create`, none for `instantiate` and `destroy`, and otherwise one.
  std::vector<SavedValues> components{};
  // For `fill_in`: the temporary id, what stands in for it, and the element that it was put in.
  Entity temporary{};
  Entity stand_in{};
  std::uint64_t element = 0;
  /// The bits of the seconds that it is to wait once it has been played.
  std::uint32_t delay = 0;
};

struct SavedCommands {
  std::string system;
  /// A Playback.
  std::uint8_t point = 0;
  std::uint64_t tick = 0;
  /// In the order of playback.
  std::vector<SavedCommand> commands{};
};

struct SavedDelayed {
  /// When they are due.
  std::uint64_t tick = 0;
  std::vector<SavedCommand> commands{};
};

struct SavedResource {
  std::string name;
  unsigned version = 0;
  std::string bytes{};
};

struct SavedWorld {
  std::uint64_t tick = 0;
  std::uint64_t version = 0;
  std::uint64_t transforms_version = 0;
  std::uint64_t next_sweep = 0;
  /// How many indices were ever used. One that is neither alive nor free is retired.
  std::uint64_t indices = 0;
  /// The ids that come next, the last one first.
  std::vector<Entity> free{};
  std::vector<SavedType> types{};
  std::vector<SavedTable> tables{};
  std::vector<SavedSystem> systems{};
  std::vector<SavedCommands> waiting{};
  std::vector<SavedDelayed> delayed{};
  std::vector<SavedResource> resources{};
};

/// Calls `visit` with each list of commands that waits or is delayed.
void each_command_list(auto& saved, const auto& visit) {
  for (auto& waiting : saved.waiting) {
    visit(waiting.commands);
  }
  for (auto& delayed : saved.delayed) {
    visit(delayed.commands);
  }
}

SavedType describe(const ComponentType& type);

/// Throws Error unless its sizes and positions agree with each other. The calls below rely on it.
void validate(const SavedWorld& saved);

/// What World::hash gave.
std::uint64_t hash_of(const SavedWorld& saved);

/// Replaces all of the world's state but its settings. The world must have no Schedule, and must
/// know each saved resource by its name, and each saved component with the same fields too.
/// Otherwise, or if one cannot take what was saved, it throws Error, and the world is then only fit
/// to be destroyed.
void restore(World& world, const SavedWorld& saved);

}  // namespace orrery::detail
