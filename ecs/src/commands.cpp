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

}  // namespace

/// In a record, the component's values follow this.
struct Commands::Header {
  Operation operation;
  Entity entity;
  Entity temporary;
  const ComponentType* type;
  /// How many values there are, or for `fill_in` the field's offset.
  std::size_t count;
};

Entity Commands::record_creation(Operation operation, Entity original) const {
  const std::size_t made =
      turn_.lane < buffer_->created_.size() ? buffer_->created_[turn_.lane].entities.size() : 0;
  if (made == World::max_entities) {
    throw Error("a command buffer cannot create more than the limit of " +
                std::to_string(World::max_entities) + " entities");
  }
  const Entity temporary(static_cast<std::uint32_t>(made), buffer_->stamp_ | turn_.lane);
  record({operation, original, temporary, nullptr, 0}, nullptr, 0);
  buffer_->created_[turn_.lane].entities.push_back(unplayed);
  return temporary;
}

void Commands::record(Operation operation, Entity entity, const ComponentType* type,
                      const void* values, std::size_t count) const {
  record({operation, entity, {}, type, count}, values, count != 0 ? count * type->size : 0);
}

void Commands::record(const Header& header, const void* values, std::size_t size) const {
  std::byte* bytes = buffer_->records_.append(turn_, sizeof header + size);
  std::memcpy(bytes, &header, sizeof header);
  std::copy_n(static_cast<const std::byte*>(values), size, bytes + sizeof header);
}

CommandBuffer::CommandBuffer(unsigned lanes)
    : records_(lanes), created_(lanes), stamp_(fresh_stamp()) {
  if (lanes == 0 || lanes > JobPool::max_threads) {
    throw Error("a command buffer has 1 to " + std::to_string(JobPool::max_threads) + " lanes");
  }
}

std::size_t CommandBuffer::play(World& world) {
  std::size_t skipped = 0;
  try {
    for (const auto& record : records_.sorted()) {
      skipped += apply(world.storage(), records_.bytes(record)) ? 0U : 1U;
    }
  } catch (...) {
    clear();
    throw;
  }
  clear();
  return skipped;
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

// A temporary id depends on the thread that made it, so no other system may see one.
void CommandBuffer::reclaim_ids(detail::Storage& storage, const ComponentType& type,
                                std::uint64_t version) {
  const detail::ComponentId component = storage.registry().find(type);
  const std::span<const std::size_t> offsets = storage.registry().references(component);
  if (offsets.empty() || type.shared || !has_created()) {
    return;
  }
  const Commands last = writer(0, std::numeric_limits<std::uint64_t>::max());
  const auto reclaim = [&](detail::Location where) {
    const detail::Elements elements = where.elements(component);
    each_reference(offsets, elements.count, type.size, [&](std::size_t offset) {
      if (const auto stored = load<Entity>(elements.bytes + offset); owns(stored)) {
        last.record(
            {Commands::Operation::fill_in, where.chunk->entities[where.row], stored, &type, offset},
            nullptr, 0);
        store(elements.bytes + offset, {});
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

bool CommandBuffer::apply(detail::Storage& storage, std::byte* record) {
  using enum Commands::Operation;
  const auto header = load<Commands::Header>(record);
  if (header.temporary) {
    return header.operation == fill_in ? this->fill_in(storage, header)
                                       : this->create(storage, header);
  }
  const Entity entity = resolve(header.entity);
  std::byte* values = record + sizeof header;
  if (header.count != 0) {
    each_reference(storage.registry().references(storage.registry().id_of(*header.type)),
                   header.count, header.type->size, [&](std::size_t offset) {
                     store(values + offset, resolve(load<Entity>(values + offset)));
                   });
  }
  const detail::ComponentValue value{header.type, values, header.count};
  switch (header.operation) {
    case add:
      return storage.add(entity, value) == Outcome::done;
    case append:
      return storage.append(entity, value) == Outcome::done;
    case set:
      return storage.set(entity, value) == Outcome::done;
    case remove:
      return storage.remove(entity, *header.type) == Outcome::done;
    case enable:
    case disable:
      return storage.set_enabled(entity, *header.type, header.operation == enable) == Outcome::done;
    default:
      return storage.destroy(entity) == Outcome::done;
  }
}

bool CommandBuffer::create(detail::Storage& storage, const Commands::Header& header) {
  Entity made;
  if (header.operation == Commands::Operation::create) {
    made = storage.create({});
  } else {
    storage.instantiate(resolve(header.entity), {&made, 1});
  }
  created_[header.temporary.generation() & lane_mask].entities[header.temporary.index()] = made;
  return static_cast<bool>(made);
}

// Whatever has been put in the field since it was emptied is newer, and stays.
bool CommandBuffer::fill_in(detail::Storage& storage, const Commands::Header& header) const {
  std::byte* slot = storage.find(header.entity, *header.type);
  if (slot == nullptr) {
    return false;
  }
  const detail::Elements elements = detail::elements_of(slot, *header.type);
  if (header.count >= elements.count * header.type->size ||
      load<Entity>(elements.bytes + header.count)) {
    return false;
  }
  store(elements.bytes + header.count, resolve(header.temporary));
  storage.touch(header.entity, storage.registry().find(*header.type));
  return true;
}

bool CommandBuffer::owns(Entity temporary) const {
  const std::uint32_t lane = temporary.generation() & lane_mask;
  return temporary.generation() - lane == stamp_ && lane < created_.size() &&
         temporary.index() < created_[lane].entities.size();
}

bool CommandBuffer::has_created() const {
  return std::ranges::any_of(created_, [](const Created& lane) { return !lane.entities.empty(); });
}

Entity CommandBuffer::resolve(Entity entity) const {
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
  return real;
}

}  // namespace orrery
