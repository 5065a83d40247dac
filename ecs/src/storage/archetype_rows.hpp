// Adding, removing and moving one row. These are the inner loop of every structural change, so they
// are here for their callers to inline.
#pragma once

#include <algorithm>
#include <cstring>

#include <orrery/ecs/detail/archetype.hpp>

#include "storage/copy_value.hpp"

namespace orrery::detail {

/// Copies the switches of the enableable components that both rows have.
void copy_switches(Location from, Location to);

/// Jobs mostly write all of a column's blocks or none, so this seldom has anything to store.
inline void carry_job(const Versions& from, Versions& to) {
  if (from.job > to.job) [[unlikely]] {
    to.job = from.job;
  }
}

/// A row that moves takes its block's versions along, so that no write to it is missed.
inline void carry(const Versions& from, Versions& to) {
  carry_job(from, to);
  to.any = std::max(to.any, from.any);
}

/// A chunk with no columns has no versions to take the address of.
inline Versions* versions_at(Location where) {
  return where.chunk->block_versions.data() +
         (std::size_t{where.row} / block_rows * where.chunk->width);
}

/// For the components that both rows have.
inline void carry_jobs(Location from, Location to) {
  const Archetype& target = *to.chunk->archetype;
  const Versions* versions = versions_at(from);
  Versions* to_versions = versions_at(to);
  for (const Column& column : from.chunk->archetype->columns()) {
    if (const std::uint64_t job = versions++->job; job != 0 && target.has(column.component)) {
      Versions& own = to_versions[target.column_of(column.component)];
      own.job = std::max(own.job, job);
    }
  }
}

/// True if destroying one of its entities takes no more than freeing its row and its id. Linked and
/// Child are buffers.
inline bool leaves_no_trace(const Archetype& archetype) {
  return !archetype.traits().buffers && !archetype.traits().cleanups &&
         !archetype.has(built_in::parent);
}

[[gnu::always_inline]] inline Location Archetype::push(Entity entity, std::uint64_t version) {
  if (last_ == nullptr || last_->count == last_->capacity) [[unlikely]] {
    make_room();
  }
  const Location where{last_, last_->count++};
  where.chunk->entities[where.row] = entity;
  ++size_;
  for (Versions& versions : std::span(versions_at(where), where.chunk->width)) {
    versions.any = version;
  }
  if (traits_.enableables || traits_.buffers) [[unlikely]] {
    start_row(where);
  }
  return where;
}

// The last row's values and versions are in the hole already.
[[gnu::always_inline]] inline Entity Archetype::finish_erasing(Location where,
                                                               std::uint64_t version) {
  const Location last{last_, --last_->count};
  --size_;
  const Entity filler = where.chunk->entities[where.row] = last.chunk->entities[last.row];
  if (traits_.enableables) [[unlikely]] {
    copy_switches(last, where);
  }
  // A chunk's value may sum up its rows, so losing one must pass the change filter.
  if (traits_.chunk_values) [[unlikely]] {
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      last.chunk->versions(column, 0).any = where.chunk->versions(column, 0).any = version;
    }
  }
  const bool was_last = where.chunk == last.chunk && where.row == last.row;
  if (last.row == 0) [[unlikely]] {
    retire_last_chunk();
  }
  return was_last ? Entity{} : filler;
}

[[gnu::always_inline]] inline Entity Archetype::erase(Location where, std::uint64_t version) {
  const Location last{last_, last_->count - 1};
  std::byte* const* hole_array = where.chunk->arrays.data();
  std::byte* const* last_array = last_->arrays.data();
  Versions* hole_versions = versions_at(where);
  const Versions* last_versions = versions_at(last);
  for (const Column& column : columns_) {
    with_size(column.stride, [&](auto size) {
      move_bytes(*hole_array + (size * where.row), *last_array + (size * last.row), size);
    });
    carry(*last_versions++, *hole_versions++);
    ++hole_array;
    ++last_array;
  }
  return finish_erasing(where, version);
}

// This is `push`, `copy_row` and `erase` together.
[[gnu::always_inline]] inline Archetype::Moved Archetype::move(Location from, Archetype& target,
                                                               std::uint64_t version) {
  const Location to = target.push(from.chunk->entities[from.row], version);
  const Location last{last_, last_->count - 1};
  const std::span<std::byte* const> to_arrays = to.chunk->by_component;
  std::byte* const* hole_array = from.chunk->arrays.data();
  std::byte* const* last_array = last_->arrays.data();
  Versions* hole_versions = versions_at(from);
  const Versions* last_versions = versions_at(last);
  std::uint64_t jobs = 0;
  for (const Column& column : columns_) {
    jobs |= hole_versions++->job;
    const std::size_t stride = column.stride;
    std::byte* array = column.component < to_arrays.size() ? to_arrays[column.component] : nullptr;
    std::byte* hole = *hole_array++ + (stride * from.row);
    shift_value(array != nullptr ? array + (stride * to.row) : hole, hole,
                *last_array++ + (stride * last.row), stride);
  }
  hole_versions = versions_at(from);
  if (jobs != 0) {
    carry_jobs(from, to);
  }
  for (Versions& versions : std::span(hole_versions, from.chunk->width)) {
    carry(*last_versions++, versions);
  }
  if (traits_.enableables) [[unlikely]] {
    copy_switches(from, to);
  }
  return {to, finish_erasing(from, version)};
}

}  // namespace orrery::detail
