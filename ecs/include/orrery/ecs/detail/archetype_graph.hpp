// A world's archetypes, the cached steps from one to the next, and the one copy of each shared
// value. A value is part of its archetypes' identity, and is freed along with the last of them.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <orrery/ecs/detail/archetype.hpp>

namespace orrery::detail {

class ArchetypeGraph {
 public:
  /// So many empty archetypes with shared values may always stay, as they are often needed again.
  static constexpr std::size_t unused_allowance = 64;

  explicit ArchetypeGraph(const Registry& registry);
  /// The same archetypes in the same order, with the same rows.
  ArchetypeGraph(const Registry& registry, const ArchetypeGraph& original);
  ArchetypeGraph(const ArchetypeGraph&) = delete;
  ArchetypeGraph& operator=(const ArchetypeGraph&) = delete;
  ~ArchetypeGraph();

  /// In order of creation. The first has no components.
  [[nodiscard]] std::span<const std::unique_ptr<Archetype>> all() const { return archetypes_; }
  /// It changes whenever the list does.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }
  /// It changes when archetypes are freed, which renumbers the rest.
  [[nodiscard]] std::uint64_t epoch() const { return epoch_; }
  [[nodiscard]] std::size_t shared_values() const;
  /// Those that have a shared value, given as `Registry::pack` does, in order of creation.
  [[nodiscard]] std::span<Archetype* const> sharing(ComponentId component,
                                                    std::string_view packed) const;
  [[nodiscard]] ChunkPool& pool() const;

  /// `value` is read only for a shared component.
  Archetype& with(Archetype& base, ComponentId component, const void* value) {
    Archetype* known =
        component < base.neighbours_.size() ? base.neighbours_[component].with : nullptr;
    return known != nullptr ? *known : find_with(base, component, value);
  }
  Archetype& without(Archetype& base, ComponentId component) {
    Archetype* known =
        component < base.neighbours_.size() ? base.neighbours_[component].without : nullptr;
    return known != nullptr ? *known : find_without(base, component);
  }
  /// Where a copy of one of its entities belongs.
  Archetype& for_instance(Archetype& base);

  /// Frees the empty archetypes that have shared values, once they outnumber both the allowance and
  /// the others. Waiting for that keeps the cost constant per archetype.
  void sweep();
  void sweep_if_grown() {
    if (archetypes_.size() >= next_sweep_) {
      sweep();
    }
  }

 private:
  friend struct WorldImage;

  struct Index;

  Archetype& find_with(Archetype& base, ComponentId component, const void* value);
  Archetype& find_without(Archetype& base, ComponentId component);
  void enlist(Archetype& archetype);
  static Archetype::Neighbours& neighbours(Archetype& base, ComponentId component);
  Column make_column(ComponentId component, const void* value);
  Archetype& derive(const Archetype& base, ComponentId component, const Column* replacement);
  Archetype& find_or_make(const std::vector<Column>& columns);

  const Registry* registry_;
  std::unique_ptr<Index> index_;
  std::vector<std::unique_ptr<Archetype>> archetypes_;
  std::uint64_t revision_ = 0;
  std::uint64_t epoch_ = 0;
  std::size_t next_sweep_ = 2 * unused_allowance;
};

}  // namespace orrery::detail
