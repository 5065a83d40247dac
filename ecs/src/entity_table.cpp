#include <orrery/ecs/detail/entity_table.hpp>
#include <orrery/ecs/error.hpp>

namespace orrery::detail {

void EntityTable::require_room(std::size_t count) const {
  if (count > max_entities - living_) {
    throw Error("the world has no room for " + std::to_string(count) + " more: the limit is " +
                std::to_string(max_entities) + " entities");
  }
}

Entity EntityTable::allocate() {
  require_room(1);
  auto index = static_cast<std::uint32_t>(records_.size());
  if (free_.empty()) {
    records_.emplace_back();
  } else {
    index = free_.back();
    free_.pop_back();
  }
  ++living_;
  return {index, records_[index].generation};
}

void EntityTable::release(Entity entity) {
  Record& record = records_[entity.index()];
  record.chunk = nullptr;
  --living_;
  // An index that has used up its generations is retired, so that no id ever comes back.
  if (++record.generation < temporary_generation) {
    free_.push_back(entity.index());
  }
}

}  // namespace orrery::detail
