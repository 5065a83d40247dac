#include "schedule/lookup_prefetcher.hpp"

#include <algorithm>

namespace orrery::detail {

void LookupPrefetcher::add_column(ComponentId component) {
  if (storage_->registry().types()[component]->buffer) {
    return;
  }
  for (const std::size_t offset : storage_->registry().references(component)) {
    references_.push_back({component, offset});
  }
}

void LookupPrefetcher::add_lookup(ComponentId component) {
  const ComponentType& type = *storage_->registry().types()[component];
  const std::size_t size = type.buffer ? RawBuffer::slot_size(type) : type.size;
  looked_up_.push_back({component, type.shared || type.per_chunk ? 0 : size});
}

bool LookupPrefetcher::worthwhile() const {
  constexpr std::size_t entities_that_fit_in_cache = 50'000;
  return !references_.empty() && !looked_up_.empty() &&
         storage_->entities().size() > entities_that_fit_in_cache;
}

void LookupPrefetcher::prefetch(const Rows& batch, std::uint32_t end) const {
  const EntityTable& entities = storage_->entities();
  const Archetype& archetype = *batch.chunk->archetype;
  const std::uint32_t next_end = std::min(batch.end + batch_rows, end);
  const std::uint32_t later_end = std::min(next_end + batch_rows, end);
  for (const Reference& reference : references_) {
    const std::uint16_t column = archetype.column_of(reference.component);
    if (column == no_column) {
      continue;
    }
    const std::size_t stride = archetype.columns()[column].stride;
    const std::byte* first = batch.chunk->arrays[column] + reference.offset;
    for (std::size_t row = batch.end; row < next_end; ++row) {
      const Location where = entities.locate(load<Entity>(first + (row * stride)));
      if (where.chunk != nullptr) {
        for (const auto& [component, size] : looked_up_) {
          if (const std::byte* array = where.chunk->array_of(component);
              array != nullptr && size != 0) {
            // A value may lie across two cache lines.
            detail::prefetch(array + (size * where.row));
            detail::prefetch(array + (size * where.row) + size - 1);
          }
        }
      }
    }
    for (std::size_t row = next_end; row < later_end; ++row) {
      entities.prefetch(load<Entity>(first + (row * stride)));
    }
  }
}

}  // namespace orrery::detail
