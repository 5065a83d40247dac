// A temporary id's generation holds a marker bit, the recording's stamp and the lane; its index
// counts the creations on that lane.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>

#include <orrery/ecs/commands.hpp>
#include <orrery/ecs/error.hpp>
#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/world.hpp>

#include "jobs/command_record.hpp"
#include "jobs/parallel_playback.hpp"
#include "storage/read_ahead.hpp"

namespace orrery {
namespace {

using detail::Outcome;

constexpr std::uint32_t lane_mask = JobPool::max_threads - 1;
/// Stands in for a real id until its creation is played.
constexpr Entity unplayed(0, detail::temporary_generation);

// The counter is process-wide so that buffers differ, but no result depends on its value.
std::uint32_t fresh_stamp() {
  static std::atomic<std::uint32_t> counter{0};
  return detail::temporary_generation |
         counter.fetch_add(JobPool::max_threads, std::memory_order_relaxed);
}

// Calls `visit` with the offset of each entity field in the elements.
template <class Visitor>
void each_reference(std::span<const std::size_t> offsets, std::size_t count, std::size_t size,
                    const Visitor& visit) {
  for (std::size_t element = 0; !offsets.empty() && element < count; ++element) {
    for (const std::size_t offset : offsets) {
      visit((element * size) + offset);
    }
  }
}

void store(std::byte* field, Entity entity) { std::memcpy(field, &entity, sizeof entity); }

detail::Storage& direct(detail::Storage& storage) { return storage; }
detail::Storage& direct(detail::ParallelPlayback& playback) { return playback.finish(); }

}  // namespace

Entity Commands::record_creation(Operation operation, Entity original,
                                 std::span<const detail::ComponentValue> values) const {
  const std::size_t made =
      turn_.lane < buffer_->created_.size() ? buffer_->created_[turn_.lane].entities.size() : 0;
  if (made == World::max_entities) {
    throw Error("a command buffer cannot create more than the limit of " +
                std::to_string(World::max_entities) + " entities");
  }
  const Entity temporary(static_cast<std::uint32_t>(made), buffer_->stamp_ | turn_.lane);
  std::size_t size = 0;
  for (const detail::ComponentValue& value : values) {
    size += sizeof value + value.type->size;
  }
  std::byte* room = record({operation, delay_, original, temporary, nullptr, values.size()}, size);
  for (const detail::ComponentValue& value : values) {
    std::memcpy(room, &value, sizeof value);
    room = std::copy_n(static_cast<const std::byte*>(value.bytes), value.type->size,
                       room + sizeof value);
  }
  buffer_->created_[turn_.lane].entities.push_back(unplayed);
  return temporary;
}

void Commands::record(Operation operation, Entity entity, const ComponentType* type,
                      const void* values, std::size_t count) const {
  const std::size_t size = count != 0 ? count * type->size : 0;
  std::copy_n(static_cast<const std::byte*>(values), size,
              record({operation, delay_, entity, {}, type, count}, size));
}

std::byte* Commands::record(const Header& header, std::size_t size) const {
  std::byte* bytes = buffer_->records_.append(turn_, sizeof header + size);
  std::memcpy(bytes, &header, sizeof header);
  return bytes + sizeof header;
}

CommandBuffer::CommandBuffer(unsigned lanes)
    : records_(lanes), created_(lanes), stamp_(fresh_stamp()) {
  if (lanes == 0 || lanes > JobPool::max_threads) {
    throw Error("a command buffer has 1 to " + std::to_string(JobPool::max_threads) + " lanes");
  }
}

std::size_t CommandBuffer::play(World& world) {
  Entity none;
  return play_and_resolve(world, none);
}

std::size_t CommandBuffer::play_and_resolve(World& world, Entity& created) {
  std::size_t skipped = 0;
  try {
    skipped = apply_some(world, world.storage(), records_.sorted());
  } catch (...) {
    clear();
    throw;
  }
  if (owns(created)) {
    created = detail::is_temporary(outcome_of(created)) ? Entity{} : outcome_of(created);
  }
  clear();
  return skipped;
}

std::size_t CommandBuffer::apply_all(World& world, detail::ParallelPlayback& parallel) {
  std::span<const detail::KeyedRecords::Record> rest = records_.sorted();
  if (!parallel.pays_for(rest.size())) {
    return apply_some(world, world.storage(), rest);
  }
  std::size_t skipped = 0;
  while (!rest.empty()) {
    const auto some = rest.first(std::min(rest.size(), detail::ParallelPlayback::batch));
    rest = rest.subspan(some.size());
    try {
      skipped += apply_some(world, parallel, some);
    } catch (...) {
      parallel.finish();
      throw;
    }
    parallel.finish();
  }
  return skipped;
}

template <class Target>
std::size_t CommandBuffer::apply_some(World& world, Target& target,
                                      std::span<const detail::KeyedRecords::Record> records) {
  std::size_t skipped = 0;
  for (std::size_t index = 0; index < records.size(); ++index) {
    fetch_ahead(world.storage().entities(), records.subspan(index),
                std::is_same_v<Target, detail::Storage>);
    std::byte* record = records_.bytes(records[index]);
    if (detail::load<float>(record + offsetof(Commands::Header, delay)) > 0) [[unlikely]] {
      postpone(world, record);
    } else if (!apply(world.storage(), target, record)) {
      ++skipped;
    }
  }
  return skipped;
}

// A command is up to three cache misses in a row: its own bytes, its entity's record, and the row.
inline void CommandBuffer::fetch_ahead(const detail::EntityTable& entities,
                                       std::span<const detail::KeyedRecords::Record> coming,
                                       bool whole_row) {
  using detail::read_ahead;
  const auto subject = [&](std::size_t turns) {
    return detail::load<Entity>(records_.bytes(coming[turns]) + offsetof(Commands::Header, entity));
  };
  if (coming.size() > 3 * read_ahead) {
    const std::byte* bytes = records_.bytes(coming[3 * read_ahead]);
    detail::prefetch(bytes);
    detail::prefetch(bytes + sizeof(Commands::Header));
  }
  if (coming.size() > 2 * read_ahead) {
    entities.prefetch(subject(2 * read_ahead));
  }
  if (coming.size() > read_ahead) {
    const detail::Location where = entities.locate(subject(read_ahead));
    if (whole_row) {
      prefetch_row(where);
    } else if (where.chunk != nullptr) {
      detail::prefetch(where.chunk->entities + where.row);
    }
  }
}

void CommandBuffer::clear() {
  constexpr std::size_t usual_creations = 1024;
  records_.clear();
  if (has_created()) {
    for (Created& lane : created_) {
      lane.entities.clear();
      lane.entities.reserve(usual_creations);
    }
    stamp_ = fresh_stamp();
  }
}

void detail::reclaim_all_ids(CommandBuffer& buffer, Storage& storage, std::uint64_t version,
                             std::uint64_t salt) {
  for (const ComponentType* type : storage.registry().types()) {
    buffer.reclaim_ids(storage, *type, version, salt);
  }
}

// A temporary id depends on the thread that made it, so no other system may see one. Its stand-in
// has an index that no entity can have, and depends on neither threads nor layout.
void CommandBuffer::reclaim_ids(detail::Storage& storage, const ComponentType& type,
                                std::uint64_t version, std::uint64_t salt) {
  const detail::ComponentId component = storage.registry().find(type);
  const std::span<const std::size_t> offsets = storage.registry().references(component);
  if (offsets.empty() || type.shared || !has_created()) {
    return;
  }
  // A job may be what ticks this world, or applies a command to it.
  const Commands last(*this, {.key = std::numeric_limits<std::uint64_t>::max(), .of_job = true});
  const auto reclaim = [&](detail::Location where) {
    const detail::Elements elements = where.elements(component);
    each_reference(offsets, elements.count, type.size, [&](std::size_t offset) {
      if (const auto stored = detail::load<Entity>(elements.bytes + offset); owns(stored)) {
        const Entity owner = where.chunk->entities[where.row];
        const Entity stand_in(static_cast<std::uint32_t>(salt + offset) | 0x80000000U,
                              owner.index() + 1);
        store(last.record({Commands::Operation::fill_in, 0, owner, stored, &type, offset},
                          sizeof stand_in),
              stand_in);
        store(elements.bytes + offset, stand_in);
      }
    });
  };
  for (const auto& archetype : storage.archetypes()) {
    const std::uint16_t column = archetype->column_of(component);
    for (const auto& chunk : archetype->chunks()) {
      for (std::uint32_t row = 0; column != detail::no_column && row < chunk->count; ++row) {
        if (chunk->versions(column, row).any >= version) {
          reclaim({chunk.get(), row});
        } else {
          row += detail::block_rows - 1;
        }
      }
    }
  }
}

template <class Target>
bool CommandBuffer::apply(detail::Storage& storage, Target& target, std::byte* record) {
  using enum Commands::Operation;
  const auto header = detail::load<Commands::Header>(record);
  std::byte* values = record + sizeof header;
  if (header.temporary) {
    return header.operation == fill_in
               ? this->fill_in(direct(target), header, detail::load<Entity>(values))
               : this->create(storage, target, header, values);
  }
  const Entity entity = resolve(header.entity);
  if (header.count != 0) {
    resolve_all(storage, *header.type, values, header.count);
  }
  const detail::ComponentValue value{header.type, values, header.count};
  switch (header.operation) {
    case add:
      return target.add(entity, value) == Outcome::done;
    case append:
      return direct(target).append(entity, value) == Outcome::done;
    case set:
      return target.set(entity, value) == Outcome::done;
    case remove:
      return target.remove(entity, *header.type) == Outcome::done;
    case enable:
    case disable:
      return direct(target).set_enabled(entity, *header.type, header.operation == enable) ==
             Outcome::done;
    default:
      return target.destroy(entity) == Outcome::done;
  }
}

template <class Target>
bool CommandBuffer::create(detail::Storage& storage, Target& target, const Commands::Header& header,
                           std::byte* values) {
  Entity made;
  if (header.operation == Commands::Operation::create) {
    read_creation(storage, header, values, nullptr);
    const bool allowed = std::ranges::all_of(values_, [&](const detail::ComponentValue& value) {
      return storage.check_add({}, value) == Outcome::done;
    });
    made = allowed ? target.create(values_) : Entity{};
  } else {
    made = target.instantiate(resolve(header.entity));
  }
  outcome_of(header.temporary) = made;
  return static_cast<bool>(made);
}

void CommandBuffer::read_creation(detail::Storage& storage, const Commands::Header& header,
                                  std::byte* values, const CommandBuffer* later) {
  values_.resize(header.count);
  for (detail::ComponentValue& value : values_) {
    value = {detail::load<detail::ComponentValue>(values).type, values + sizeof value};
    resolve_all(storage, *value.type, values + sizeof value, 1, later);
    values += sizeof value + value.type->size;
  }
}

void CommandBuffer::resolve_all(detail::Storage& storage, const ComponentType& type,
                                std::byte* values, std::size_t count,
                                const CommandBuffer* later) const {
  each_reference(storage.registry().references(storage.registry().id_of(type)), count, type.size,
                 [&](std::size_t offset) {
                   store(values + offset, resolve(detail::load<Entity>(values + offset), later));
                 });
}

// Later systems may have overwritten the stand-in, or moved it within its buffer. It is most likely
// where it was put, or a little before.
bool CommandBuffer::fill_in(detail::Storage& storage, const Commands::Header& header,
                            Entity stand_in) const {
  std::byte* slot = storage.find(header.entity, *header.type);
  const auto [bytes, count] =
      slot != nullptr ? detail::elements_of(slot, *header.type) : detail::Elements{};
  const detail::ComponentId component = storage.registry().find(*header.type);
  const std::size_t size = header.type->size;
  for (std::size_t step = 0; step < count; ++step) {
    const std::size_t element = (std::min(header.count / size, count - 1) + count - step) % count;
    for (const std::size_t offset : storage.registry().references(component)) {
      if (std::byte* field = bytes + (element * size) + offset;
          detail::load<Entity>(field) == stand_in) {
        store(field, resolve(header.temporary));
        storage.touch(header.entity, component);
        return true;
      }
    }
  }
  return false;
}

bool CommandBuffer::owns(Entity temporary) const {
  const std::uint32_t lane = temporary.generation() & lane_mask;
  return temporary.generation() - lane == stamp_ && lane < created_.size() &&
         temporary.index() < created_[lane].entities.size();
}

bool CommandBuffer::has_created() const {
  return std::ranges::any_of(created_, [](const Created& lane) { return !lane.entities.empty(); });
}

Entity& CommandBuffer::outcome_of(Entity temporary) {
  return created_[temporary.generation() & lane_mask].entities[temporary.index()];
}

Entity CommandBuffer::resolve(Entity entity, const CommandBuffer* later) const {
  if (!detail::is_temporary(entity)) {
    return entity;
  }
  if (!owns(entity)) {
    throw Error("a temporary entity was used outside the command buffer that created it");
  }
  const Entity real = created_[entity.generation() & lane_mask].entities[entity.index()];
  if (real == unplayed) {
    throw Error("a temporary entity was used under a lower sort key than it was created under");
  }
  if (detail::is_temporary(real) && (later == nullptr || !later->owns(real))) {
    throw Error(
        "an entity that a delayed command creates can be named only by commands with the same "
        "delay");
  }
  return real;
}

}  // namespace orrery
