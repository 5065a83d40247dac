#include <orrery/ecs/detail/entity_table.hpp>
#include <orrery/ecs/error.hpp>

namespace orrery::detail {

Entity EntityTable::allocate() {
  if (living_ == max_entities) {
    throw Error("the world is full: the limit is " + std::to_string(max_entities) + " entities");
  }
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
