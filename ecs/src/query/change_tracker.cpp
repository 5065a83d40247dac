#include <algorithm>
#include <utility>

#include <orrery/ecs/detail/change_tracker.hpp>

namespace orrery::detail {

ChangeTracker::ChangeTracker(Storage& storage, Filter filter)
    : selection_(storage, std::move(filter)), reader_(storage.changes()) {}

std::optional<std::span<const Change>> ChangeTracker::advance() {
  selection_.refresh();
  previous_version_ = std::exchange(version_, selection_.storage().version());
  return reader_.take();
}

std::span<const Rows> ChangeTracker::written_rows(ComponentId component) {
  rows_.clear();
  for (const Archetype* archetype : selection_.refresh()) {
    const std::uint16_t column = archetype->column_of(component);
    if (column == no_column) {
      continue;
    }
    for (const auto& chunk : archetype->chunks()) {
      for (std::uint32_t row = 0; row < chunk->count; row += block_rows) {
        if (chunk->versions(column, row).job > previous_version_) {
          rows_.push_back({chunk.get(), row, std::min(row + block_rows, chunk->count)});
        }
      }
    }
  }
  return rows_;
}

std::span<const Rows> ChangeTracker::all_rows() { return rows_in_pieces_of(UINT32_MAX / 2); }

std::span<const Rows> ChangeTracker::pieces() { return rows_in_pieces_of(32 * block_rows); }

std::span<const Rows> ChangeTracker::rows_in_pieces_of(std::uint32_t most) {
  rows_.clear();
  for (const Archetype* archetype : selection_.refresh()) {
    for (const auto& chunk : archetype->chunks()) {
      for (std::uint32_t row = 0; row < chunk->count; row += most) {
        rows_.push_back({chunk.get(), row, std::min(row + most, chunk->count)});
      }
    }
  }
  return rows_;
}

}  // namespace orrery::detail
