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

/// It only refers to what it was made from, so use it as a parameter and do not keep it.
class Batch {
 public:
  Batch(std::span<const Entity> entities) : list_(entities) {}
  Batch(const std::vector<Entity>& entities) : list_(entities) {}
  explicit Batch(detail::QueryCore& query) : query_(&query) {}

  /// A query's are in the order of their ids.
  [[nodiscard]] std::vector<Entity> entities() const;

 private:
  friend World;

  std::span<const Entity> list_;
  detail::QueryCore* query_ = nullptr;
};

}  // namespace orrery
