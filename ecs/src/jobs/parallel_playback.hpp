// Storage's changes in two steps, for playing many commands. Ids and rows follow from the order of
// the changes, so one thread settles those as they come, and notes the copies that each needs. The
// copies of different components do not depend on each other, so threads then make them side by
// side. The world ends up exactly as Storage would have left it, down to its versions and its log.
#pragma once

#include <array>
#include <span>
#include <vector>

#include <orrery/ecs/detail/storage.hpp>
#include <orrery/ecs/job_pool.hpp>

namespace orrery::detail {

class ParallelPlayback {
 public:
  ParallelPlayback(Storage& storage, JobPool& pool) : storage_(&storage), pool_(&pool) {}

  /// Call `finish` after so many changes at most, while their notes are still in the cache.
  static constexpr std::size_t batch = 8192;

  /// False where Storage alone is as quick.
  [[nodiscard]] bool pays_for(std::size_t commands) const;

  // As Storage's, but the values that they are given must last until `finish`. A change that is
  // more than a copy of plain rows is left to Storage, after all that came before it.
  Entity create(std::span<const ComponentValue> values);
  Entity instantiate(Entity original);
  Outcome destroy(Entity entity);
  Outcome add(Entity entity, const ComponentValue& value);
  Outcome set(Entity entity, const ComponentValue& value);
  Outcome remove(Entity entity, const ComponentType& type);

  /// Makes the copies. Until then only the entities' ids and places may be read.
  Storage& finish();

 private:
  /// In this order: `to` gets the components that `from` has, `from` gets those of `last`, and
  /// `value` is written at `to`. Any of them may be missing.
  struct Copy {
    Chunk* from = nullptr;
    Chunk* to = nullptr;
    Chunk* last = nullptr;
    std::uint32_t from_row = 0;
    std::uint32_t to_row = 0;
    std::uint32_t last_row = 0;
    ComponentId component = no_component;
    /// `to` is a new row.
    bool arrives = false;
    const void* value = nullptr;
    /// For all of a new row, or else for the value's component, unless it is 0.
    std::uint64_t version = 0;
  };

  struct OwnColumns {
    const Archetype* archetype = nullptr;
    std::vector<Column> columns;
  };

  /// The components that one thread copies, of the archetypes that it has lately seen.
  struct alignas(64) Share {
    std::array<OwnColumns, 8> known;
  };

  static constexpr unsigned max_shares = 4;

  static bool has_room(const Archetype* archetype);
  static bool can_spare_row(const Archetype& archetype);
  static Archetype* known_with(const Archetype& base, ComponentId component);
  static Archetype* known_without(const Archetype& base, ComponentId component);

  Copy& arrive(Entity entity, Archetype& archetype, Location from);
  void leave(Location where, Copy& copy);
  /// `shares` is a power of two.
  void copy_values(unsigned share, unsigned shares);
  void copy_versions() const;

  Storage* storage_;
  JobPool* pool_;
  std::vector<Copy> copies_;
  std::array<Share, max_shares> shares_;
};

}  // namespace orrery::detail
