// Tells a cache of the world what to look at again: the entities in the change log, and the rows
// that jobs may have written. Together they cover every change since the last look.
#pragma once

#include <algorithm>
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
  /// All of them too, in pieces that suit a job each.
  std::span<const Rows> pieces();

  /// Calls `visit` with each run of these rows that jobs may have written since that version.
  /// They must start a block. Any number of threads may call it.
  template <class Visitor>
  static void each_written(const Rows& rows, ComponentId component, std::uint64_t since,
                           const Visitor& visit) {
    const std::uint16_t column = rows.chunk->archetype->column_of(component);
    const auto is_written = [&](std::uint32_t row) {
      return rows.chunk->versions(column, row).job > since;
    };
    for (std::uint32_t row = rows.begin; column != no_column && row < rows.end; row += block_rows) {
      const std::uint32_t first = row;
      while (row < rows.end && is_written(row)) {
        row += block_rows;
      }
      if (row != first) {
        visit(Rows{rows.chunk, first, std::min(row, rows.end)});
      }
    }
  }

  /// That of the storage at the look before this one.
  [[nodiscard]] std::uint64_t previous_version() const { return previous_version_; }

  [[nodiscard]] const Selection& selection() const { return selection_; }

 private:
  std::span<const Rows> rows_in_pieces_of(std::uint32_t most);

  Selection selection_;
  ChangeLog::Reader reader_;
  std::uint64_t previous_version_ = 0;
  std::uint64_t version_ = 0;
  std::vector<Rows> rows_;
};

}  // namespace orrery::detail
