// Gets a system's lookups into the cache before it makes them.
//
// A lookup is two dependent cache misses, the entity's record and then its component, and a
// system's body is too long for the processor to overlap one row's misses with the next row's.
// But the entities that a system looks up are nearly always those that its own components name,
// so a tight loop over those fields can start the misses for the next rows while it works on these.
#pragma once

#include <vector>

#include <orrery/ecs/detail/storage.hpp>

namespace orrery::detail {

class LookupPrefetcher {
 public:
  /// About as many misses as the processor can have under way.
  static constexpr std::uint32_t batch_rows = 16;

  explicit LookupPrefetcher(const Storage& storage) : storage_(&storage) {}

  void add_column(ComponentId component);
  void add_lookup(ComponentId component);

  /// False if there is nothing to fetch, or the world is so small that it is in the cache anyway.
  [[nodiscard]] bool worthwhile() const;
  /// Fetches the components that the next batch will look up, and the records for the one after.
  /// It reads no row from `end` on, which another thread may be writing.
  void prefetch(const Rows& batch, std::uint32_t end) const;

 private:
  struct Reference {
    ComponentId component;
    std::size_t offset;
  };

  struct Sought {
    ComponentId component;
    /// Of a value in its column. It is 0 where the rows share one.
    std::size_t stride;
  };

  const Storage* storage_;
  std::vector<Reference> references_;
  std::vector<Sought> looked_up_;
};

}  // namespace orrery::detail
