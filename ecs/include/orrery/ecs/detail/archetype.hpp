// Storage. An archetype holds the entities that have one set of components and one set of shared
// values, in chunks, with one array per component in each chunk.
//
// Rows are dense: every chunk but the last is full, because a removal fills its hole with the very
// last row. The first chunk starts at 1 KiB and grows fourfold up to 256 KiB before a second is
// added, so a small archetype stays small and a large one iterates like a plain array.
//
// Each block of 128 rows has two versions per column, and a bit per row for each enableable column.
// Jobs that write own whole blocks, so no two threads write the same version or the same word of
// bits.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <orrery/ecs/detail/aligned_bytes.hpp>
#include <orrery/ecs/detail/raw_buffer.hpp>
#include <orrery/ecs/detail/registry.hpp>
#include <orrery/ecs/entity.hpp>

namespace orrery::detail {

inline constexpr std::uint32_t block_rows = 128;
inline constexpr std::uint32_t word_rows = 64;
inline constexpr std::uint16_t no_column = 0xffff;

struct Column {
  ComponentId component = no_component;
  const ComponentType* type = nullptr;
  /// Bytes per row. It is 0 for tags, shared and chunk components, whose rows all read one value.
  std::size_t stride = 0;
  /// That value, for a tag or a shared component.
  const std::byte* constant = nullptr;
};

struct Versions {
  /// Of the last job that could write these rows. It moves along with a row. Caches use it together
  /// with the change log, so that churn, which touches most blocks, does not make them look at all.
  std::uint64_t job = 0;
  /// The same, but writing to a single entity and a row's arrival count too.
  std::uint64_t any = 0;
};

class Archetype;
class ChunkPool;

struct ChunkRelease {
  /// Null if the memory is from the heap.
  ChunkPool* pool;
  std::align_val_t alignment;
  void operator()(std::byte* bytes) const;
};

using ChunkMemory = std::unique_ptr<std::byte, ChunkRelease>;

struct Chunk {
  Archetype* archetype = nullptr;
  /// Its position among the archetype's chunks.
  std::uint32_t index = 0;
  std::uint32_t count = 0;
  std::uint32_t capacity = 0;
  /// How many columns the archetype has.
  std::uint32_t width = 0;
  Entity* entities = nullptr;
  /// The arrays by component, so that finding a value by id need not go through the archetype.
  std::vector<std::byte*> by_component;
  /// One per column of the archetype.
  std::vector<std::byte*> arrays;
  std::vector<Versions> block_versions;
  /// Empty unless a column is enableable. A set bit means switched off.
  std::vector<std::uint64_t> off_words;
  ChunkMemory memory;

  /// Null if the rows lack the component.
  [[nodiscard]] std::byte* array_of(ComponentId component) const {
    return component < by_component.size() ? by_component[component] : nullptr;
  }
  Versions& versions(std::size_t column, std::uint32_t row) {
    return block_versions[(std::size_t{row} / block_rows * width) + column];
  }
  std::uint64_t& off_word(std::size_t column, std::size_t row) {
    return off_words[(row / word_rows * arrays.size()) + column];
  }
  /// The column must be enableable, here and in `set_on`.
  bool is_on(std::size_t column, std::size_t row) {
    return (off_word(column, row) >> (row % word_rows) & 1U) == 0;
  }
  void set_on(std::size_t column, std::size_t row, bool on) {
    const std::uint64_t bit = std::uint64_t{1} << (row % word_rows);
    std::uint64_t& word = off_word(column, row);
    word = on ? word & ~bit : word | bit;
  }
};

/// Rows [begin, end) of a chunk.
struct Rows {
  Chunk* chunk = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::span<Entity> entities() const {
    return {chunk->entities + begin, chunk->entities + end};
  }
  /// Does nothing if they lack the component.
  void mark_written(ComponentId component, std::uint64_t version) const;
};

struct Location {
  Chunk* chunk = nullptr;
  std::uint32_t row = 0;

  [[nodiscard]] bool has(ComponentId component) const;
  /// Null if the entity here lacks the component. For a buffer this is its slot: see `elements`.
  [[nodiscard]] std::byte* find(ComponentId component) const;
  /// None if the entity lacks the component.
  [[nodiscard]] Elements elements(ComponentId component) const;
  /// True if the entity has the component, and it is not switched off.
  [[nodiscard]] bool enabled(ComponentId component) const;

  /// For a plain component that the entity has. It stamps no version.
  template <class T>
  void initialise(ComponentId component, const T& value) const {
    if constexpr (!std::is_empty_v<T>) {
      new (chunk->by_component[component] + (sizeof(T) * row)) T(value);
    }
  }
};

class Archetype {
 public:
  /// What some column has, and so what an operation on a row must attend to.
  struct Traits {
    bool buffers = false;
    bool enableables = false;
    bool cleanups = false;
    bool shared_values = false;
    bool references = false;
    bool chunk_values = false;
  };

  /// Where a row went, and the entity that took its old place, if any.
  struct Moved {
    Location to;
    Entity filler;
  };

  /// `columns` is sorted by component.
  Archetype(std::size_t index, std::vector<Column> columns, const Registry& registry,
            ChunkPool& pool);
  Archetype(const Archetype&) = delete;
  Archetype& operator=(const Archetype&) = delete;
  ~Archetype();

  /// Its position among the world's archetypes. It changes when unused ones are freed.
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Traits& traits() const { return traits_; }
  [[nodiscard]] std::span<const Column> columns() const { return columns_; }
  /// None of them is empty.
  [[nodiscard]] std::span<const std::unique_ptr<Chunk>> chunks() const {
    return {chunks_.data(), chunks_in_use_};
  }

  [[nodiscard]] std::uint16_t column_of(ComponentId component) const {
    return component < column_of_.size() ? column_of_[component] : no_column;
  }
  [[nodiscard]] bool has(ComponentId component) const { return column_of(component) != no_column; }

  /// Adds a row whose buffers are empty, whose other components are uninitialised, and whose
  /// enableable ones are on. It may move the first chunk's arrays.
  Location push(Entity entity, std::uint64_t version);
  /// Adds 1 to `most` such rows, all in one chunk. Their entities and buffers are uninitialised
  /// too.
  Rows extend(std::size_t most, std::uint64_t version);
  /// Removes a row, and returns the entity that was moved into its place, if any. The row's
  /// buffers must have been moved away or destructed.
  Entity erase(Location where, std::uint64_t version);
  /// Takes a row to another archetype, with the components that both have.
  Moved move(Location from, Archetype& target, std::uint64_t version);
  /// Drops the last rows for as long as their entity is null. Not for one with chunk values.
  void drop_vacant_end();
  /// Takes every row to an archetype that has the same buffers, and calls `arrived` with each run.
  template <class Visitor>
  void move_all(Archetype& target, std::uint64_t version, const Visitor& arrived) {
    while (last_ != nullptr) {
      for (Rows rest{last_, 0, last_->count}; rest.begin < rest.end;) {
        const Rows run = target.take_rows(rest, version);
        rest.begin += run.end - run.begin;
        arrived(run);
      }
      size_ -= last_->count;
      last_->count = 0;
      retire_last_chunk();
    }
  }
  /// The entity that is so many rows before the last, if that is in the same chunk.
  [[nodiscard]] Entity before_last(std::uint32_t rows) const {
    return last_ != nullptr && last_->count > rows ? last_->entities[last_->count - 1 - rows]
                                                   : Entity{};
  }
  /// Frees the row's buffers, but for those that `heir` has a column for.
  void destruct_buffers(Location where, const Archetype* heir) const;
  /// Fills an empty archetype with the rows of one that has the same columns, chunk for chunk.
  void copy_rows_of(const Archetype& original);

 private:
  friend struct WorldImage;

  friend class ArchetypeGraph;
  friend class ParallelPlayback;

  void start_row(Location where) const;
  Entity finish_erasing(Location where, std::uint64_t version);
  Rows take_rows(const Rows& source, std::uint64_t version);
  void make_room();
  void retire_last_chunk();
  void lay_out(Chunk& chunk) const;

  std::size_t index_;
  ChunkPool* pool_;
  std::vector<Column> columns_;
  std::vector<std::uint16_t> column_of_;
  Traits traits_;
  /// One empty chunk is kept, so that a size hovering at a chunk's edge allocates nothing.
  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::size_t chunks_in_use_ = 0;
  /// The last of those in use, or null.
  Chunk* last_ = nullptr;
  /// It starts at the smallest, and grows.
  std::size_t chunk_bytes_ = std::size_t{1} << 10;
  std::size_t size_ = 0;

  // The graph's cached edges.
  struct Neighbours {
    Archetype* with = nullptr;
    Archetype* without = nullptr;
  };
  /// By component. Where a shared value leads is not kept.
  std::vector<Neighbours> neighbours_;
  Archetype* instance_ = nullptr;
};

/// Copies the bytes, bits and versions of the components that both rows have.
void copy_row(Location from, Location to);
/// Gives a copied row its own heap memory.
void unshare_buffers(Location where);

inline bool Location::has(ComponentId component) const { return chunk->archetype->has(component); }

inline std::byte* Location::find(ComponentId component) const {
  const std::uint16_t column = chunk->archetype->column_of(component);
  if (column == no_column) {
    return nullptr;
  }
  return chunk->arrays[column] + (chunk->archetype->columns()[column].stride * row);
}

inline Elements Location::elements(ComponentId component) const {
  const std::uint16_t column = chunk->archetype->column_of(component);
  return column != no_column
             ? elements_of(find(component), *chunk->archetype->columns()[column].type)
             : Elements{};
}

inline bool Location::enabled(ComponentId component) const {
  const std::uint16_t column = chunk->archetype->column_of(component);
  return column != no_column && (chunk->off_words.empty() || chunk->is_on(column, row));
}

}  // namespace orrery::detail
