// Storage. An archetype holds the entities that have one set of components and one set of shared
// values, in chunks, with one array per component in each chunk.
//
// Rows are dense: every chunk but the last is full, because a removal fills its hole with the very
// last row. The first chunk starts at 1 KiB and grows fourfold up to 256 KiB before a second is
// added, so a small archetype stays small and a large one iterates like a plain array.
//
// Each block of 128 rows has a version per column: that of the last job that could write it.
// A row takes its versions along when it moves. Writes to single entities go to the change log.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <orrery/ecs/detail/aligned_bytes.hpp>
#include <orrery/ecs/detail/registry.hpp>
#include <orrery/ecs/entity.hpp>

namespace orrery::detail {

inline constexpr std::uint32_t block_rows = 128;
inline constexpr std::uint16_t no_column = 0xffff;

struct Column {
  ComponentId component = no_component;
  /// Bytes per row. It is 0 for tags and shared components, whose rows all read `constant`.
  std::size_t stride = 0;
  std::size_t alignment = 1;
  const std::byte* constant = nullptr;
};

class Archetype;

struct Chunk {
  Archetype* archetype = nullptr;
  std::uint32_t count = 0;
  std::uint32_t capacity = 0;
  Entity* entities = nullptr;
  /// One per column of the archetype.
  std::vector<std::byte*> arrays;
  /// Indexed by block * columns + column.
  std::vector<std::uint64_t> versions;
  AlignedBytes memory;

  std::uint64_t& version(std::size_t column, std::uint32_t row) {
    return versions[(row / block_rows * arrays.size()) + column];
  }
};

/// Rows [begin, end) of a chunk.
struct Rows {
  Chunk* chunk = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  void mark_written(ComponentId component, std::uint64_t version) const;
};

struct Location {
  Chunk* chunk = nullptr;
  std::uint32_t row = 0;

  /// Null if the entity here lacks the component.
  [[nodiscard]] std::byte* find(ComponentId component) const;
};

class Archetype {
 public:
  /// `columns` is sorted by component.
  Archetype(std::size_t index, std::vector<Column> columns);

  /// Its position among the world's archetypes.
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<const Column> columns() const { return columns_; }
  /// None of them is empty.
  [[nodiscard]] std::span<const std::unique_ptr<Chunk>> chunks() const {
    return {chunks_.data(), chunks_in_use_};
  }

  [[nodiscard]] std::uint16_t column_of(ComponentId component) const {
    return component < column_of_.size() ? column_of_[component] : no_column;
  }
  [[nodiscard]] bool has(ComponentId component) const { return column_of(component) != no_column; }

  /// Adds a row with uninitialised components. It may move the first chunk's arrays.
  Location push(Entity entity);
  /// Removes a row, and returns the entity that was moved into its place, if any.
  Entity erase(Location where);

  /// The cached archetype that differs from this one by having or lacking the component.
  Archetype*& neighbour(ComponentId component);

 private:
  void make_room();
  void lay_out(Chunk& chunk) const;

  std::size_t index_;
  std::vector<Column> columns_;
  std::vector<std::uint16_t> column_of_;
  std::vector<Archetype*> neighbours_;
  /// One empty chunk is kept, so that a size hovering at a chunk's edge allocates nothing.
  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::size_t chunks_in_use_ = 0;
  std::size_t chunk_bytes_;
  std::size_t size_ = 0;
};

/// Copies the components that both rows have, with their versions.
void copy_row(Location from, Location to);

inline std::byte* Location::find(ComponentId component) const {
  const std::uint16_t column = chunk->archetype->column_of(component);
  if (column == no_column) {
    return nullptr;
  }
  return chunk->arrays[column] + (chunk->archetype->columns()[column].stride * row);
}

}  // namespace orrery::detail
