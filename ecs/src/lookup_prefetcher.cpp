#include "lookup_prefetcher.hpp"

namespace orrery::detail {

void LookupPrefetcher::add_column(ComponentId component) {
  if (storage_->registry().types()[component]->buffer) {
    return;
  }
  for (const std::size_t offset : storage_->registry().references(component)) {
    references_.push_back({component, offset});
  }
}

bool LookupPrefetcher::worthwhile() const {
  constexpr std::size_t entities_that_fit_in_cache = 50'000;
  return !references_.empty() && !looked_up_.empty() &&
         storage_->entities().size() > entities_that_fit_in_cache;
}

void LookupPrefetcher::prefetch(const Rows& rows) const {
  const EntityTable& entities = storage_->entities();
  const Archetype& archetype = *rows.chunk->archetype;
  for (const Reference& reference : references_) {
    const std::uint16_t column = archetype.column_of(reference.component);
    if (column == no_column) {
      continue;
    }
    const std::size_t stride = archetype.columns()[column].stride;
    const std::byte* first = rows.chunk->arrays[column] + reference.offset;
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      entities.prefetch(load<Entity>(first + (row * stride)));
    }
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      const Location where = entities.locate(load<Entity>(first + (row * stride)));
      if (where.chunk != nullptr) {
        for (const ComponentId component : looked_up_) {
          __builtin_prefetch(where.find(component));
        }
      }
    }
  }
}

}  // namespace orrery::detail
