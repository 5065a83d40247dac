// The state hash is a sum with one term per entity and one per component of an entity. Addition
// commutes, so the order in which the storage yields them cannot matter.
#include <xxhash.h>

#include <orrery/ecs/world.hpp>

#include "packed_value.hpp"

namespace orrery {

std::uint64_t World::hash() const {
  const detail::Registry& registry = storage_.registry();
  std::uint64_t sum = 0;
  std::string packed;
  for (const auto& archetype : storage_.archetypes()) {
    for (const auto& chunk : archetype->chunks()) {
      for (std::uint32_t row = 0; row < chunk->count; ++row) {
        const std::uint64_t identity = detail::combine(0, chunk->entities[row].id());
        sum += identity;
        for (const detail::Column& column : archetype->columns()) {
          if (column.type->per_chunk) {
            continue;
          }
          detail::pack_component(registry, {chunk.get(), row}, column.component, packed);
          const std::uint64_t name = column.type->name_hash;
          sum +=
              XXH3_64bits_withSeed(packed.data(), packed.size(), detail::combine(identity, name));
        }
      }
    }
  }
  return sum;
}

}  // namespace orrery
