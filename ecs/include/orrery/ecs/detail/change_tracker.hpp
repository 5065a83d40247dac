// Tells a cache of the world what to look at again: the entities in the change log, and the rows
// that jobs may have written. Together they cover every change since the last look.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <orrery/ecs/detail/change_log.hpp>
#include <orrery/ecs/detail/selection.hpp>

namespace orrery::detail {

class ChangeTracker {
 public:
  ChangeTracker(Storage& storage, Filter filter);

  /// Starts a new look, and returns the log since the last one, for all entities. Nothing means
  /// that the history is unknown, and that every row must be visited.
  std::optional<std::span<const Change>> advance();

  // The rows are those of the archetypes that pass the filter. Each call overwrites the result of
  // the one before.
  std::span<const Rows> written_rows(ComponentId component);
  std::span<const Rows> all_rows();

  [[nodiscard]] const Selection& selection() const { return selection_; }

 private:
  Selection selection_;
  ChangeLog::Reader reader_;
  std::uint64_t previous_version_ = 0;
  std::uint64_t version_ = 0;
  std::vector<Rows> rows_;
};

}  // namespace orrery::detail
