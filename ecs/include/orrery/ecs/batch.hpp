// The entities that one of World's calls is to work on: a list, or all that match a query.
#pragma once

#include <span>
#include <vector>

#include <orrery/ecs/entity.hpp>

namespace orrery {

class World;

namespace detail {
class QueryCore;
}

/// A list of entities or a query, as an argument of World's calls for many entities. A Batch only
/// refers to what it was made from, so do not keep one.
class Batch {
 public:
  /// @{
  /// Refers to a list of entities, without copying it.
  Batch(std::span<const Entity> entities) : list_(entities) {}
  Batch(const std::vector<Entity>& entities) : list_(entities) {}
  /// @}
  /// @private For Orrery's own use.
  explicit Batch(detail::QueryCore& query) : query_(&query) {}

  /// Returns a copy of the list, or the query's matches in the order of their ids.
  [[nodiscard]] std::vector<Entity> entities() const;

 private:
  friend World;

  std::span<const Entity> list_;
  detail::QueryCore* query_ = nullptr;
};

}  // namespace orrery
