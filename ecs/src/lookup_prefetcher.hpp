// Gets a system's lookups into the cache before it makes them.
//
// A lookup is two dependent cache misses, the entity's record and then its component, and a
// system's body is too long for the processor to overlap one row's misses with the next row's.
// But the entities that a system looks up are nearly always those that its own components name,
// so a tight loop over those fields can start a whole batch of misses at once.
#pragma once

#include <vector>

#include <orrery/ecs/detail/storage.hpp>

namespace orrery::detail {

class LookupPrefetcher {
 public:
  /// Few enough that what is fetched for them is still in the cache when it is used.
  static constexpr std::uint32_t batch_rows = 256;

  explicit LookupPrefetcher(const Storage& storage) : storage_(&storage) {}

  void add_column(ComponentId component);
  void add_lookup(ComponentId component) { looked_up_.push_back(component); }

  /// False if there is nothing to fetch, or the world is so small that it is in the cache anyway.
  [[nodiscard]] bool worthwhile() const;
  void prefetch(const Rows& rows) const;

 private:
  struct Reference {
    ComponentId component;
    std::size_t offset;
  };

  const Storage* storage_;
  std::vector<Reference> references_;
  std::vector<ComponentId> looked_up_;
};

}  // namespace orrery::detail
