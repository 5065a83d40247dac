// Hands out entity ids and knows where each living entity is stored. Ids depend only on the order
// of creations and destructions: the index freed last is reused first.
#pragma once

#include <cstdint>
#include <vector>

#include <orrery/ecs/detail/archetype.hpp>
#include <orrery/ecs/detail/flat_table.hpp>
#include <orrery/ecs/detail/prefetch.hpp>
#include <orrery/ecs/entity.hpp>

namespace orrery::detail {

/// Generations from here up mark the temporary ids of command buffers.
inline constexpr std::uint32_t temporary_generation = 0x80000000;

constexpr bool is_temporary(Entity entity) { return entity.generation() >= temporary_generation; }

class EntityTable {
 public:
  static constexpr std::size_t max_entities = std::size_t{1} << 25;

  /// Throws Error unless this many more entities fit.
  void require_room(std::size_t count) const;

  /// The entity counts as alive once it is placed.
  Entity allocate() {
    if (free_.empty()) {
      return allocate_new();
    }
    const std::uint32_t index = free_.back();
    free_.pop_back();
    ++living_;
    return at(index);
  }
  /// Gives each row a new entity, placed there. They get the ids that they would get one by one.
  void allocate(const Rows& rows);
  /// Makes room for this many more entities at once.
  void reserve(std::size_t count);

  void release(Entity entity) {
    Record& record = records_[entity.index()];
    record.chunk = nullptr;
    --living_;
    // An index that has used up its generations is retired, so that no id ever comes back.
    if (++record.generation < temporary_generation) {
      free_.push_back(entity.index());
    }
  }

  void place(Entity entity, Location where) {
    Record& record = records_[entity.index()];
    record.chunk = where.chunk;
    record.row = where.row;
  }
  /// Places each of the entities that the rows name.
  void place(const Rows& rows);

  /// The chunk is null unless the entity is alive.
  [[nodiscard]] Location locate(Entity entity) const {
    if (entity.index() >= records_.size()) {
      return {};
    }
    const Record& record = records_[entity.index()];
    return {record.generation == entity.generation() ? record.chunk : nullptr, record.row};
  }

  /// The entity that has this index now, or that will have it next.
  [[nodiscard]] Entity at(std::uint32_t index) const { return {index, records_[index].generation}; }
  /// Every index that was ever used is below this.
  [[nodiscard]] std::size_t indices() const { return records_.size(); }

  /// Starts to fetch what `locate` will read.
  void prefetch(Entity entity) const {
    if (entity.index() < records_.size()) {
      detail::prefetch(&records_[entity.index()]);
    }
  }

  [[nodiscard]] std::size_t size() const { return living_; }

 private:
  friend struct WorldImage;

  struct Record {
    Chunk* chunk = nullptr;
    std::uint32_t row = 0;
    std::uint32_t generation = 1;
  };

  Entity allocate_new();

  FlatTable<Record> records_;
  std::vector<std::uint32_t> free_;
  std::size_t living_ = 0;
};

}  // namespace orrery::detail
