#include "jobs/parallel_playback.hpp"

#include <algorithm>

#include "storage/archetype_rows.hpp"
#include "storage/read_ahead.hpp"

namespace orrery::detail {
namespace {

bool has_plain_rows(const Archetype& archetype) {
  return leaves_no_trace(archetype) && !archetype.traits().enableables &&
         !archetype.traits().chunk_values;
}

/// `otherwise` is for no chunk, or one that lacks the column's component.
std::byte* value_at(const Chunk* chunk, std::uint32_t row, const Column& column,
                    std::byte* otherwise = nullptr) {
  std::byte* array = chunk != nullptr ? chunk->array_of(column.component) : nullptr;
  return array != nullptr ? array + (column.stride * row) : otherwise;
}

}  // namespace

bool ParallelPlayback::pays_for(std::size_t commands) const {
  constexpr std::size_t many_commands = 1024;
  constexpr std::size_t more_than_the_cache = 100'000;
  return pool_->threads() > 1 && commands >= many_commands &&
         storage_->entities().size() >= more_than_the_cache;
}

bool ParallelPlayback::has_room(const Archetype* archetype) {
  return archetype != nullptr && archetype->last_ != nullptr &&
         archetype->last_->count < archetype->last_->capacity && has_plain_rows(*archetype);
}

bool ParallelPlayback::can_spare_row(const Archetype& archetype) {
  return archetype.last_->count > 1 && has_plain_rows(archetype);
}

Archetype* ParallelPlayback::known_with(const Archetype& base, ComponentId component) {
  return component < base.neighbours_.size() ? base.neighbours_[component].with : nullptr;
}

Archetype* ParallelPlayback::known_without(const Archetype& base, ComponentId component) {
  return component < base.neighbours_.size() ? base.neighbours_[component].without : nullptr;
}

inline ParallelPlayback::Copy& ParallelPlayback::arrive(Entity entity, Archetype& archetype,
                                                        Location from) {
  const Location to{archetype.last_, archetype.last_->count++};
  ++archetype.size_;
  to.chunk->entities[to.row] = entity;
  storage_->entities_.place(entity, to);
  return copies_.emplace_back(Copy{.from = from.chunk,
                                   .to = to.chunk,
                                   .from_row = from.row,
                                   .to_row = to.row,
                                   .arrives = true,
                                   .version = storage_->next_version()});
}

inline void ParallelPlayback::leave(Location where, Copy& copy) {
  Archetype& archetype = *where.chunk->archetype;
  copy.last = archetype.last_;
  copy.last_row = --copy.last->count;
  --archetype.size_;
  if (where.chunk != copy.last || where.row != copy.last_row) {
    const Entity filler = where.chunk->entities[where.row] = copy.last->entities[copy.last_row];
    storage_->entities_.place(filler, where);
    storage_->entities_.prefetch(archetype.before_last(read_ahead));
  }
}

Entity ParallelPlayback::create(std::span<const ComponentValue> values) {
  Archetype* archetype = storage_->graph_.all().front().get();
  for (const ComponentValue& value : values) {
    archetype = archetype != nullptr
                    ? known_with(*archetype, storage_->registry_.find_plain(*value.type))
                    : nullptr;
  }
  if (!has_room(archetype)) {
    return finish().create(values);
  }
  storage_->begin_structural_change(nullptr);
  const Entity entity = storage_->entities_.allocate();
  const Copy arrival = arrive(entity, *archetype, {});
  for (const ComponentValue& value : values) {
    copies_.push_back({.to = arrival.to,
                       .to_row = arrival.to_row,
                       .component = storage_->registry_.find(*value.type),
                       .value = value.bytes});
  }
  storage_->changes_.record({entity, ChangeKind::created});
  return entity;
}

Entity ParallelPlayback::instantiate(Entity original) {
  const Location from = storage_->entities_.locate(original);
  if (from.chunk == nullptr) {
    return {};
  }
  const Archetype& source = *from.chunk->archetype;
  Archetype* target = source.instance_;
  if (!has_plain_rows(source) || source.traits().references || !has_room(target)) {
    return finish().instantiate(original);
  }
  storage_->begin_structural_change(nullptr);
  const Entity entity = storage_->entities_.allocate();
  arrive(entity, *target, from);
  storage_->changes_.record({entity, ChangeKind::created});
  return entity;
}

Outcome ParallelPlayback::destroy(Entity entity) {
  const Location where = storage_->entities_.locate(entity);
  if (where.chunk == nullptr) {
    return Outcome::not_alive;
  }
  if (!can_spare_row(*where.chunk->archetype)) {
    return finish().destroy(entity);
  }
  storage_->begin_structural_change(nullptr);
  storage_->next_version();
  leave(where, copies_.emplace_back(Copy{.from = where.chunk, .from_row = where.row}));
  storage_->entities_.release(entity);
  storage_->changes_.record({entity, ChangeKind::destroyed});
  return Outcome::done;
}

Outcome ParallelPlayback::add(Entity entity, const ComponentValue& value) {
  const Location where = storage_->entities_.locate(entity);
  if (where.chunk == nullptr) {
    return Outcome::not_alive;
  }
  const ComponentId plain = storage_->registry_.find_plain(*value.type);
  const Archetype& source = *where.chunk->archetype;
  if (plain == no_component || !can_spare_row(source)) {
    return finish().add(entity, value);
  }
  if (source.has(plain)) {
    copies_.push_back({.to = where.chunk,
                       .to_row = where.row,
                       .component = plain,
                       .value = value.bytes,
                       .version = storage_->next_version()});
    storage_->changes_.record({entity, ChangeKind::written, plain});
    return Outcome::done;
  }
  Archetype* target = known_with(source, plain);
  if (!has_room(target)) {
    return finish().add(entity, value);
  }
  storage_->begin_structural_change(value.type);
  Copy& copy = arrive(entity, *target, where);
  copy.component = plain;
  copy.value = value.bytes;
  leave(where, copy);
  storage_->changes_.record({entity, ChangeKind::added, plain});
  return Outcome::done;
}

Outcome ParallelPlayback::set(Entity entity, const ComponentValue& value) {
  const Location where = storage_->entities_.locate(entity);
  return where.chunk != nullptr && !where.has(storage_->registry_.find(*value.type))
             ? Outcome::lacks_component
             : add(entity, value);
}

Outcome ParallelPlayback::remove(Entity entity, const ComponentType& type) {
  const Location where = storage_->entities_.locate(entity);
  const ComponentId plain = storage_->registry_.find_plain(type);
  if (where.chunk == nullptr || (plain != no_component && !where.has(plain))) {
    return where.chunk == nullptr ? Outcome::not_alive : Outcome::done;
  }
  Archetype* target = known_without(*where.chunk->archetype, plain);
  if (!can_spare_row(*where.chunk->archetype) || !has_room(target)) {
    return finish().remove(entity, type);
  }
  storage_->begin_structural_change(&type);
  leave(where, arrive(entity, *target, where));
  storage_->changes_.record({entity, ChangeKind::removed, plain});
  return Outcome::done;
}

Storage& ParallelPlayback::finish() {
  constexpr std::size_t worth_threads = 256;
  if (copies_.size() >= worth_threads) {
    // The versions of a row share cache lines, so they are not divided.
    const unsigned shares = pool_->threads() > 2 ? max_shares : 2;
    pool_->parallel_for(shares + 1, [&](std::size_t share, unsigned /*lane*/) {
      share == shares ? copy_versions() : copy_values(static_cast<unsigned>(share), shares);
    });
  } else if (!copies_.empty()) {
    copy_versions();
    copy_values(0, 1);
  }
  copies_.clear();
  return *storage_;
}

void ParallelPlayback::copy_values(unsigned share, unsigned shares) {
  const auto is_own = [&](ComponentId component) { return (component & (shares - 1)) == share; };
  auto& known = shares_[share].known;
  for (OwnColumns& own : known) {
    own.archetype = nullptr;
  }
  const auto own_columns = [&](const Archetype& archetype) -> const std::vector<Column>& {
    OwnColumns& own = known[archetype.index() % known.size()];
    if (own.archetype != &archetype) [[unlikely]] {
      own.archetype = &archetype;
      own.columns.clear();
      std::ranges::copy_if(
          archetype.columns(), std::back_inserter(own.columns),
          [&](const Column& column) { return column.stride != 0 && is_own(column.component); });
    }
    return own.columns;
  };
  for (std::size_t index = 0; index < copies_.size(); ++index) {
    if (const Copy& coming = copies_[std::min(index + (2 * read_ahead), copies_.size() - 1)];
        coming.from != nullptr) {
      for (const Column& column : own_columns(*coming.from->archetype)) {
        prefetch(value_at(coming.from, coming.from_row, column));
      }
    }
    const Copy& copy = copies_[index];
    if (copy.from != nullptr) {
      for (const Column& column : own_columns(*copy.from->archetype)) {
        std::byte* hole =
            copy.from->by_component[column.component] + (column.stride * copy.from_row);
        shift_value(value_at(copy.to, copy.to_row, column, hole), hole,
                    value_at(copy.last, copy.last_row, column, hole), column.stride);
      }
    }
    if (copy.value != nullptr && is_own(copy.component)) {
      const std::size_t size = storage_->registry_.types()[copy.component]->size;
      copy_value(copy.to->by_component[copy.component] + (size * copy.to_row), copy.value, size);
    }
  }
}

void ParallelPlayback::copy_versions() const {
  for (const Copy& copy : copies_) {
    const Location from{copy.from, copy.from_row};
    const Location to{copy.to, copy.to_row};
    if (copy.arrives) {
      for (Versions& versions : std::span(versions_at(to), to.chunk->width)) {
        versions.any = copy.version;
      }
      if (from.chunk != nullptr) {
        carry_jobs(from, to);
      }
    } else if (copy.version != 0) {
      to.chunk->versions(to.chunk->archetype->column_of(copy.component), to.row).any = copy.version;
    }
    if (copy.last != nullptr) {
      const Versions* last = versions_at({copy.last, copy.last_row});
      for (Versions& versions : std::span(versions_at(from), from.chunk->width)) {
        carry(*last++, versions);
      }
    }
  }
}

}  // namespace orrery::detail
