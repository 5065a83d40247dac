#include <algorithm>

#include <orrery/ecs/detail/entity_table.hpp>
#include <orrery/ecs/error.hpp>

namespace orrery::detail {

void EntityTable::require_room(std::size_t count) const {
  if (count > max_entities - living_) {
    throw Error("the world has no room for " + std::to_string(count) + " more: the limit is " +
                std::to_string(max_entities) + " entities");
  }
}

Entity EntityTable::allocate_new() {
  if (living_ == max_entities) {
    require_room(1);
  }
  records_.push_back({});
  ++living_;
  return at(static_cast<std::uint32_t>(records_.size() - 1));
}

void EntityTable::allocate(const Rows& rows) {
  Chunk* chunk = rows.chunk;
  Entity* entities = chunk->entities;
  const std::uint32_t end = rows.end;
  const std::size_t reused = std::min<std::size_t>(end - rows.begin, free_.size());
  std::uint32_t row = rows.begin;
  for (auto next = free_.rbegin(); row < rows.begin + reused; ++row, ++next) {
    place(entities[row] = at(*next), {chunk, row});
  }
  free_.resize(free_.size() - reused);
  auto index = static_cast<std::uint32_t>(records_.size());
  for (Record* record = records_.extend(end - row); row < end; ++row, ++index, ++record) {
    *record = {chunk, row};
    entities[row] = {index, record->generation};
  }
  living_ += end - rows.begin;
}

void EntityTable::reserve(std::size_t count) {
  records_.reserve(records_.size() + count - std::min(count, free_.size()));
}

void EntityTable::place(const Rows& rows) {
  Location where{rows.chunk, rows.begin};
  for (const Entity entity : rows.entities()) {
    place(entity, where);
    ++where.row;
  }
}

}  // namespace orrery::detail
