#include <algorithm>
#include <cstring>

#include <orrery/ecs/detail/archetype.hpp>

namespace orrery::detail {
namespace {

constexpr std::size_t smallest_chunk = std::size_t{1} << 10;
constexpr std::size_t largest_chunk = std::size_t{256} << 10;
constexpr std::size_t cache_line = 64;

std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// A copy of a size that is known at compile time is a move or two instead of a call.
void copy_value(std::byte* to, const std::byte* from, std::size_t size) {
  // clang-format off
  switch (size) {
    case 4: std::memcpy(to, from, 4); break;
    case 8: std::memcpy(to, from, 8); break;
    case 12: std::memcpy(to, from, 12); break;
    case 16: std::memcpy(to, from, 16); break;
    default: std::memcpy(to, from, size);
  }
  // clang-format on
}

}  // namespace

void Rows::mark_written(ComponentId component, std::uint64_t version) const {
  const std::uint16_t column = chunk->archetype->column_of(component);
  for (std::uint32_t row = begin - (begin % block_rows); row < end; row += block_rows) {
    chunk->version(column, row) = version;
  }
}

void copy_row(Location from, Location to) {
  const std::span<const Column> columns = to.chunk->archetype->columns();
  for (std::size_t target = 0; target < columns.size(); ++target) {
    const std::size_t stride = columns[target].stride;
    const std::uint16_t source = from.chunk->archetype->column_of(columns[target].component);
    if (stride == 0 || source == no_column) {
      continue;
    }
    copy_value(to.chunk->arrays[target] + (stride * to.row),
               from.chunk->arrays[source] + (stride * from.row), stride);
    std::uint64_t& version = to.chunk->version(target, to.row);
    version = std::max(version, from.chunk->version(source, from.row));
  }
}

Archetype::Archetype(std::size_t index, std::vector<Column> columns)
    : index_(index), columns_(std::move(columns)), chunk_bytes_(smallest_chunk) {
  column_of_.resize(columns_.empty() ? 0 : columns_.back().component + 1U, no_column);
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    column_of_[columns_[column].component] = static_cast<std::uint16_t>(column);
  }
}

Location Archetype::push(Entity entity) {
  if (chunks_in_use_ == 0 || chunks().back()->count == chunks().back()->capacity) {
    make_room();
  }
  Chunk& chunk = *chunks().back();
  chunk.entities[chunk.count] = entity;
  ++size_;
  return {&chunk, chunk.count++};
}

Entity Archetype::erase(Location where) {
  Chunk& last = *chunks().back();
  const std::uint32_t last_row = --last.count;
  --size_;
  Entity moved;
  if (where.chunk != &last || where.row != last_row) {
    moved = last.entities[last_row];
    where.chunk->entities[where.row] = moved;
    copy_row({&last, last_row}, where);
  }
  if (last.count == 0) {
    chunks_.resize(chunks_in_use_--);
  }
  return moved;
}

Archetype*& Archetype::neighbour(ComponentId component) {
  if (component >= neighbours_.size()) {
    neighbours_.resize(component + 1U);
  }
  return neighbours_[component];
}

void Archetype::make_room() {
  while (chunks_in_use_ == 1 && chunk_bytes_ < largest_chunk) {
    chunk_bytes_ *= 4;
    lay_out(*chunks_.front());
    if (chunks_.front()->count < chunks_.front()->capacity) {
      return;
    }
  }
  if (chunks_in_use_ == chunks_.size()) {
    auto chunk = std::make_unique<Chunk>();
    chunk->archetype = this;
    lay_out(*chunk);
    chunks_.push_back(std::move(chunk));
  }
  ++chunks_in_use_;
}

// Gives the chunk memory of the current size class, and keeps the rows that it has.
void Archetype::lay_out(Chunk& chunk) const {
  std::size_t row_bytes = sizeof(Entity);
  std::size_t alignment = cache_line;
  for (const Column& column : columns_) {
    row_bytes += column.stride;
    alignment = std::max(alignment, column.alignment);
  }
  std::size_t capacity = std::max<std::size_t>(1, chunk_bytes_ / row_bytes);
  if (capacity > block_rows) {
    capacity -= capacity % block_rows;
  }
  std::size_t total = round_up(capacity * sizeof(Entity), alignment);
  std::size_t offset = total;
  for (const Column& column : columns_) {
    total += round_up(capacity * column.stride, alignment);
  }

  AlignedBytes memory = allocate_aligned(total, alignment);
  chunk.versions.resize(round_up(capacity, block_rows) / block_rows * columns_.size());
  chunk.arrays.resize(columns_.size());
  auto* entities = reinterpret_cast<Entity*>(memory.get());
  std::copy_n(chunk.entities, chunk.count, entities);
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Column& column = columns_[index];
    std::byte* array = memory.get() + offset;
    std::copy_n(chunk.arrays[index], chunk.count * column.stride, array);
    // Nothing writes through a constant: its stride is 0, and cursors over it are const.
    chunk.arrays[index] = column.stride != 0 ? array : const_cast<std::byte*>(column.constant);
    offset += round_up(capacity * column.stride, alignment);
  }
  chunk.entities = entities;
  chunk.capacity = static_cast<std::uint32_t>(capacity);
  chunk.memory = std::move(memory);
}

}  // namespace orrery::detail
