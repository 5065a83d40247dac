// Changes to many entities at once, made by runs of rows and not entity by entity.
#include <algorithm>
#include <array>
#include <cstring>

#include <orrery/ecs/detail/storage.hpp>

#include "storage/archetype_rows.hpp"
#include "storage/copy_value.hpp"
#include "storage/read_ahead.hpp"

namespace orrery::detail {
namespace {

// Copies what is filled already, in pieces that double for as long as they stay in the cache.
void fill_column(const Rows& rows, std::size_t column, const void* value) {
  constexpr std::size_t largest_piece = 4096;
  const std::size_t stride = rows.chunk->archetype->columns()[column].stride;
  const std::size_t total = stride * (rows.end - rows.begin);
  std::byte* first = rows.chunk->arrays[column] + (stride * rows.begin);
  copy_value(first, value, stride);
  for (std::size_t filled = stride, piece = stride; filled < total;) {
    std::memcpy(first + filled, first, std::min(piece, total - filled));
    filled += piece;
    piece = filled <= largest_piece ? filled : piece;
  }
}

// Its entities own no memory, have all their values in their rows, and are on no list.
bool is_repeatable(const Archetype& archetype) {
  return !archetype.traits().buffers && !archetype.traits().chunk_values &&
         !archetype.has(built_in::parent);
}

}  // namespace

std::vector<Entity> Storage::create_many(std::size_t count,
                                         std::span<const ComponentValue> values) {
  entities_.require_room(count);
  for (const ComponentValue& value : values) {
    if (value.type->singleton && count > 1) {
      refuse(Outcome::second_singleton, {}, value.type);
    }
  }
  std::vector<Entity> made;
  made.reserve(count);
  while (made.size() < count) {
    const Location model = entities_.locate(made.emplace_back(create(values)));
    if (is_repeatable(*model.chunk->archetype)) {
      repeat(model, count, made);
    }
  }
  return made;
}

std::vector<Entity> Storage::instantiate_many(Entity original, std::size_t count) {
  safety_.check_structure(nullptr);
  entities_.require_room(count);
  const std::size_t members = group_size(original);
  if (members == 0) {
    refuse(Outcome::not_alive, original, nullptr);
  }
  entities_.require_room(count * members);
  begin_structural_change(nullptr);
  std::vector<Entity> made;
  made.reserve(count);
  while (made.size() < count) {
    const Location model = entities_.locate(made.emplace_back(copy_group()));
    if (is_repeatable(*model.chunk->archetype) && !model.chunk->archetype->traits().references) {
      repeat(model, count, made);
    }
  }
  return made;
}

// Appends new entities that are equal to the model, until `made` has `count`.
void Storage::repeat(Location model, std::size_t count, std::vector<Entity>& made) {
  Archetype& archetype = *model.chunk->archetype;
  const std::span<const Column> columns = archetype.columns();
  entities_.reserve(count - made.size());
  while (made.size() < count) {
    const Rows rows = archetype.extend(count - made.size(), next_version());
    entities_.allocate(rows);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      fill_column(rows, column, model.find(columns[column].component));
      if (!model.enabled(columns[column].component)) {
        for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
          rows.chunk->set_on(column, row, false);
        }
      }
    }
    made.insert(made.end(), rows.entities().begin(), rows.entities().end());
    changes_.record(rows.entities(), ChangeKind::created, no_component);
  }
}

// Ids are freed in the list's order, but holes are filled only afterwards, so that no row is moved
// that is about to go.
void Storage::destroy_many(std::span<const Entity> entities) {
  if (entities.empty()) {
    return;
  }
  begin_structural_change(nullptr);
  std::vector<Hole> holes;
  holes.reserve(entities.size());
  for (std::size_t index = 0; index < entities.size(); ++index) {
    if (index + (4 * read_ahead) < entities.size()) {
      entities_.prefetch(entities[index + (4 * read_ahead)]);
      if (const Location coming = entities_.locate(entities[index + (2 * read_ahead)]);
          coming.chunk != nullptr) {
        prefetch(coming.chunk->entities + coming.row);
      }
    }
    const Entity entity = entities[index];
    const auto [chunk, row] = entities_.locate(entity);
    if (chunk == nullptr) {
      continue;
    }
    if (leaves_no_trace(*chunk->archetype) && !chunk->archetype->traits().chunk_values) {
      holes.push_back({chunk->archetype, chunk->index, row});
      chunk->entities[row] = {};
      entities_.release(entity);
      changes_.record({entity, ChangeKind::destroyed});
    } else {
      fill_holes(holes);
      holes.clear();
      destroy(entity);
    }
  }
  fill_holes(holes);
}

void Storage::fill_holes(std::span<const Hole> holes) {
  // The chunk is null if the hole has been dropped from the end.
  const auto locate = [](const Hole& hole) -> Location {
    const auto chunks = hole.archetype->chunks();
    const bool left = hole.chunk < chunks.size() && hole.row < chunks[hole.chunk]->count;
    return {left ? chunks[hole.chunk].get() : nullptr, hole.row};
  };
  for (std::size_t index = 0; index < holes.size(); ++index) {
    if (index + read_ahead < holes.size()) {
      prefetch_row(locate(holes[index + read_ahead]));
    }
    Archetype& archetype = *holes[index].archetype;
    archetype.drop_vacant_end();
    if (const Location where = locate(holes[index]); where.chunk != nullptr) {
      entities_.place(archetype.erase(where, version_), where);
      entities_.prefetch(archetype.before_last(read_ahead));
    }
  }
}

void Storage::add_to_all(Archetype& archetype, const ComponentValue& value) {
  const ComponentId component = registry_.find(*value.type);
  begin_structural_change(value.type);
  Archetype& target = graph_.with(archetype, component, nullptr);
  archetype.move_all(target, next_version(), [&](const Rows& rows) {
    entities_.place(rows);
    fill_column(rows, target.column_of(component), value.bytes);
    changes_.record(rows.entities(), ChangeKind::added, component);
  });
}

void Storage::remove_from_all(Archetype& archetype, const ComponentType& type) {
  const ComponentId component = registry_.find(type);
  begin_structural_change(&type);
  archetype.move_all(graph_.without(archetype, component), next_version(), [&](const Rows& rows) {
    entities_.place(rows);
    changes_.record(rows.entities(), ChangeKind::removed, component);
  });
}

// A few at a time: first all their records, then all their rows, so that the misses overlap.
void Storage::gather(std::span<const Entity> entities, const ComponentType& type,
                     std::byte* values) const {
  constexpr std::size_t step = 64;
  const ComponentId component = registry_.find(type);
  const std::size_t stride = type.shared || type.per_chunk ? 0 : type.size;
  std::array<const std::byte*, step> found{};
  for (std::size_t first = 0; first < entities.size(); first += step) {
    const std::size_t count = std::min(step, entities.size() - first);
    for (std::size_t index = 0; index < count; ++index) {
      const Entity entity = entities[first + index];
      entities_.prefetch(entities[std::min(first + index + step, entities.size() - 1)]);
      const Location where = entities_.locate(entity);
      const std::byte* array = where.chunk != nullptr ? where.chunk->array_of(component) : nullptr;
      if (array == nullptr) {
        refuse(where.chunk != nullptr ? Outcome::lacks_component : Outcome::not_alive, entity,
               &type);
      }
      found[index] = array + (stride * where.row);
      prefetch(found[index]);
    }
    with_size(type.size, [&](auto size) {
      for (std::size_t index = 0; index < count; ++index) {
        std::memcpy(values + ((first + index) * size), found[index], size);
      }
    });
  }
}

}  // namespace orrery::detail
