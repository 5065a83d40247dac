#include "schedule/observer.hpp"

#include <algorithm>

#include "storage/packed_value.hpp"

namespace orrery::detail {

Observer::Observer(Storage& storage, ComponentId component, Shadow& shadow)
    : storage_(&storage),
      component_(component),
      shadow_(&shadow),
      tracker_(storage, {.has = {component}, .including = {built_in::disabled}}) {}

void Observer::refresh() {
  const std::array lists{&changes_.added, &changes_.removed, &changes_.changed};
  for (std::vector<Entity>* list : lists) {
    list->clear();
  }
  shadow_->generations.resize(storage_->entities().indices());
  if (const auto log = tracker_.advance()) {
    for (const Change& change : *log) {
      if (change.component == no_component || change.component == component_ ||
          change.component == built_in::prefab) {
        look_at(change.entity.index());
      }
    }
    for (const Rows& rows : tracker_.written_rows(component_)) {
      for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
        look_at(rows.chunk->entities[row].index());
      }
    }
  } else {
    for (std::uint32_t index = 0; index < shadow_->generations.size(); ++index) {
      look_at(index);
    }
  }
  for (std::vector<Entity>* list : lists) {
    std::ranges::sort(*list);
  }
}

// A second look at an index finds nothing, which is why each entity is listed once.
void Observer::look_at(std::uint32_t index) {
  const Entity entity = storage_->entities().at(index);
  const Location where = tracker_.selection().locate(entity);
  std::uint32_t& seen = shadow_->generations[index];
  if (seen != 0 && (where.chunk == nullptr || seen != entity.generation())) {
    changes_.removed.emplace_back(index, seen);
    seen = 0;
  }
  if (where.chunk == nullptr) {
    return;
  }
  pack_component(storage_->registry(), where, component_, packed_);
  const bool differs = remember(index);
  if (seen == 0) {
    changes_.added.push_back(entity);
  } else if (differs) {
    changes_.changed.push_back(entity);
  }
  seen = entity.generation();
}

bool Observer::remember(std::uint32_t index) {
  if (storage_->registry().types()[component_]->buffer) {
    shadow_->buffers.resize(std::max<std::size_t>(shadow_->buffers.size(), index + 1));
    const bool differs = shadow_->buffers[index] != packed_;
    shadow_->buffers[index] = packed_;
    return differs;
  }
  const std::size_t size = packed_.size();
  shadow_->values.resize(std::max(shadow_->values.size(), (index + 1) * size));
  const std::span stored(shadow_->values.data() + (index * size), size);
  const bool differs = !std::ranges::equal(stored, packed_);
  std::ranges::copy(packed_, stored.begin());
  return differs;
}

}  // namespace orrery::detail
