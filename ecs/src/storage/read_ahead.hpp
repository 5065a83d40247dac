// Working through entities that lie anywhere in a large world. Each costs two cache misses, one
// after the other: its record, and then its row. Asking for both some turns early overlaps them
// with the work on the entities before it.
#pragma once

#include <span>

#include <orrery/ecs/detail/entity_table.hpp>

namespace orrery::detail {

/// About as many turns as a cache miss lasts.
inline constexpr std::size_t read_ahead = 8;

/// Starts to fetch all that moving or removing the row will touch.
inline void prefetch_row(Location where) {
  if (where.chunk == nullptr) {
    return;
  }
  Chunk& chunk = *where.chunk;
  const std::span<const Column> columns = chunk.archetype->columns();
  prefetch(chunk.entities + where.row);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    prefetch(chunk.arrays[column] + (columns[column].stride * where.row));
    prefetch(&chunk.versions(column, where.row));
  }
}

template <class Visitor>
void each_fetched(const EntityTable& table, std::span<const Entity> entities,
                  const Visitor& visit) {
  for (std::size_t index = 0; index < entities.size(); ++index) {
    if (index + (2 * read_ahead) < entities.size()) {
      table.prefetch(entities[index + (2 * read_ahead)]);
      prefetch_row(table.locate(entities[index + read_ahead]));
    }
    visit(entities[index]);
  }
}

}  // namespace orrery::detail
