#include <algorithm>
#include <cstring>
#include <utility>

#include <orrery/ecs/detail/archetype.hpp>

#include "storage/archetype_rows.hpp"
#include "storage/chunk_pool.hpp"
#include "storage/copy_value.hpp"

namespace orrery::detail {
namespace {

constexpr std::size_t cache_line = 64;

std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

template <class Visitor>
void each_buffer(Location where, const Visitor& visit) {
  const Archetype& archetype = *where.chunk->archetype;
  if (!archetype.traits().buffers) {
    return;
  }
  for (const Column& column : archetype.columns()) {
    if (column.type->buffer) {
      visit(column.component, RawBuffer(where.find(column.component), *column.type));
    }
  }
}

// The bytes that a column takes in a chunk of so many rows.
std::size_t extent(const Column& column, std::size_t rows) {
  return column.type->per_chunk ? column.type->size : rows * column.stride;
}

}  // namespace

void Rows::mark_written(ComponentId component, std::uint64_t version) const {
  const std::uint16_t column = chunk->archetype->column_of(component);
  if (column == no_column) {
    return;
  }
  const bool whole_chunk = chunk->archetype->columns()[column].type->per_chunk;
  const std::uint32_t first = whole_chunk ? 0 : begin - (begin % block_rows);
  for (std::uint32_t row = first; row < (whole_chunk ? chunk->count : end); row += block_rows) {
    chunk->versions(column, row) = {version, version};
  }
}

void copy_row(Location from, Location to) {
  const std::span<const Column> columns = to.chunk->archetype->columns();
  for (std::size_t target = 0; target < columns.size(); ++target) {
    const std::uint16_t source = from.chunk->archetype->column_of(columns[target].component);
    if (source == no_column) {
      continue;
    }
    if (const std::size_t stride = columns[target].stride; stride != 0) {
      copy_value(to.chunk->arrays[target] + (stride * to.row),
                 from.chunk->arrays[source] + (stride * from.row), stride);
    }
    if (columns[target].type->enableable) {
      to.chunk->set_on(target, to.row, from.chunk->is_on(source, from.row));
    }
    carry(from.chunk->versions(source, from.row), to.chunk->versions(target, to.row));
  }
}

void copy_switches(Location from, Location to) {
  const std::span<const Column> columns = to.chunk->archetype->columns();
  for (std::size_t target = 0; target < columns.size(); ++target) {
    const std::uint16_t source = from.chunk->archetype->column_of(columns[target].component);
    if (source != no_column && columns[target].type->enableable) {
      to.chunk->set_on(target, to.row, from.chunk->is_on(source, from.row));
    }
  }
}

void unshare_buffers(Location where) {
  each_buffer(where, [](ComponentId /*component*/, RawBuffer buffer) { buffer.unshare(); });
}

Archetype::Archetype(std::size_t index, std::vector<Column> columns, const Registry& registry,
                     ChunkPool& pool)
    : index_(index), pool_(&pool), columns_(std::move(columns)) {
  column_of_.resize(columns_.empty() ? 0 : columns_.back().component + 1U, no_column);
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const ComponentType& type = *columns_[column].type;
    column_of_[columns_[column].component] = static_cast<std::uint16_t>(column);
    traits_.buffers |= type.buffer;
    traits_.enableables |= type.enableable;
    traits_.cleanups |= type.cleanup;
    traits_.chunk_values |= type.per_chunk;
    traits_.shared_values |= type.shared;
    traits_.references |= !registry.references(columns_[column].component).empty();
  }
}

Archetype::~Archetype() {
  for (const auto& chunk : chunks()) {
    for (std::uint32_t row = 0; traits_.buffers && row < chunk->count; ++row) {
      destruct_buffers({chunk.get(), row}, nullptr);
    }
  }
}

void Archetype::start_row(Location where) const {
  for (std::size_t column = 0; traits_.enableables && column < columns_.size(); ++column) {
    where.chunk->set_on(column, where.row, true);
  }
  each_buffer(where, [](ComponentId /*component*/, RawBuffer buffer) { buffer.construct(); });
}

Rows Archetype::extend(std::size_t most, std::uint64_t version) {
  if (last_ == nullptr || last_->count == last_->capacity) {
    make_room();
  }
  const std::uint32_t begin = last_->count;
  last_->count += static_cast<std::uint32_t>(std::min<std::size_t>(most, last_->capacity - begin));
  size_ += last_->count - begin;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    for (std::uint32_t row = begin - (begin % block_rows); row < last_->count; row += block_rows) {
      last_->versions(column, row).any = version;
    }
    for (std::uint32_t row = begin; columns_[column].type->enableable && row < last_->count;
         ++row) {
      last_->set_on(column, row, true);
    }
  }
  return {last_, begin, last_->count};
}

void Archetype::drop_vacant_end() {
  while (last_ != nullptr && !last_->entities[last_->count - 1]) {
    std::uint32_t count = last_->count - 1;
    while (count != 0 && !last_->entities[count - 1]) {
      --count;
    }
    size_ -= std::exchange(last_->count, count) - count;
    if (count == 0) {
      retire_last_chunk();
    }
  }
}

// Copies as many of another archetype's rows as fit into one chunk.
Rows Archetype::take_rows(const Rows& source, std::uint64_t version) {
  const Rows run = extend(source.end - source.begin, version);
  const std::uint32_t count = run.end - run.begin;
  Chunk& from = *source.chunk;
  std::copy_n(from.entities + source.begin, count, last_->entities + run.begin);
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const std::uint16_t origin = from.archetype->column_of(columns_[column].component);
    if (origin == no_column) {
      continue;
    }
    const std::size_t stride = columns_[column].stride;
    std::copy_n(from.arrays[origin] + (stride * source.begin), stride * count,
                last_->arrays[column] + (stride * run.begin));
    // Each step ends where a block does, on either side.
    for (std::uint32_t done = 0; done < count;
         done += block_rows -
                 std::max((source.begin + done) % block_rows, (run.begin + done) % block_rows)) {
      carry(from.versions(origin, source.begin + done), last_->versions(column, run.begin + done));
    }
    for (std::uint32_t done = 0; columns_[column].type->enableable && done < count; ++done) {
      last_->set_on(column, run.begin + done, from.is_on(origin, source.begin + done));
    }
  }
  return run;
}

void Archetype::destruct_buffers(Location where, const Archetype* heir) const {
  if (!traits_.buffers) {
    return;
  }
  each_buffer(where, [heir](ComponentId component, RawBuffer buffer) {
    if (heir == nullptr || !heir->has(component)) {
      buffer.destruct();
    }
  });
}

void Archetype::copy_rows_of(const Archetype& original) {
  chunk_bytes_ = original.chunk_bytes_;
  for (const auto& source : original.chunks()) {
    Chunk& chunk = *chunks_.emplace_back(std::make_unique<Chunk>());
    chunk.archetype = this;
    chunk.index = static_cast<std::uint32_t>(chunks_in_use_);
    lay_out(chunk);
    chunk.block_versions = source->block_versions;
    chunk.off_words = source->off_words;
    std::copy_n(source->entities, source->count, chunk.entities);
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      std::copy_n(source->arrays[column], extent(columns_[column], source->count),
                  chunk.arrays[column]);
    }
    ++chunks_in_use_;
    last_ = &chunk;
    for (; chunk.count < source->count; ++chunk.count, ++size_) {
      unshare_buffers({&chunk, chunk.count});
    }
  }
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
    chunk->index = static_cast<std::uint32_t>(chunks_in_use_);
    lay_out(*chunk);
    chunks_.push_back(std::move(chunk));
  }
  // A spare chunk must not differ from a new one, because a copy of the world has no spares.
  last_ = chunks_[chunks_in_use_++].get();
  Chunk& chunk = *last_;
  std::ranges::fill(chunk.block_versions, Versions{});
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (const ComponentType& type = *columns_[column].type; type.per_chunk) {
      std::memcpy(chunk.arrays[column], type.default_value, type.size);
    }
  }
}

void Archetype::retire_last_chunk() {
  chunks_.resize(chunks_in_use_--);
  last_ = chunks_in_use_ != 0 ? chunks().back().get() : nullptr;
}

// Gives the chunk memory of the current size class, and keeps the rows that it has.
void Archetype::lay_out(Chunk& chunk) const {
  std::size_t row_bytes = sizeof(Entity);
  std::size_t alignment = cache_line;
  for (const Column& column : columns_) {
    row_bytes += column.stride;
    alignment = std::max(alignment, column.type->alignment);
  }
  std::size_t capacity = std::max<std::size_t>(1, chunk_bytes_ / row_bytes);
  if (capacity > block_rows) {
    capacity -= capacity % block_rows;
  }
  std::size_t total = round_up(capacity * sizeof(Entity), alignment);
  std::size_t offset = total;
  for (const Column& column : columns_) {
    total += round_up(extent(column, capacity), alignment);
  }

  ChunkMemory memory = pool_->take(total, alignment);
  const std::size_t blocks = round_up(capacity, block_rows) / block_rows;
  chunk.block_versions.resize(blocks * columns_.size());
  if (traits_.enableables) {
    chunk.off_words.resize(blocks * (block_rows / word_rows) * columns_.size());
  }
  chunk.width = static_cast<std::uint32_t>(columns_.size());
  chunk.arrays.resize(columns_.size());
  chunk.by_component.resize(column_of_.size());
  auto* entities = reinterpret_cast<Entity*>(memory.get());
  std::copy_n(chunk.entities, chunk.count, entities);
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Column& column = columns_[index];
    std::byte* array = memory.get() + offset;
    if (chunk.count != 0) {
      std::copy_n(chunk.arrays[index], extent(column, chunk.count), array);
    }
    // Nothing writes through a constant: its stride is 0, and cursors over it are const.
    chunk.arrays[index] =
        column.constant == nullptr ? array : const_cast<std::byte*>(column.constant);
    chunk.by_component[column.component] = chunk.arrays[index];
    offset += round_up(extent(column, capacity), alignment);
  }
  chunk.entities = entities;
  chunk.capacity = static_cast<std::uint32_t>(capacity);
  chunk.memory = std::move(memory);
}

}  // namespace orrery::detail
