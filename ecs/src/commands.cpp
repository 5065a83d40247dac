// A temporary id's generation holds a marker bit, the recording's stamp and the lane; its index
// counts the creations on that lane.
#include <atomic>
#include <cstring>

#include <orrery/ecs/commands.hpp>
#include <orrery/ecs/error.hpp>
#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/world.hpp>

namespace orrery {
namespace {

constexpr std::uint32_t lane_mask = JobPool::max_threads - 1;

// The counter is process-wide so that buffers differ, but no result depends on its value.
std::uint32_t fresh_stamp() {
  static std::atomic<std::uint32_t> counter{0};
  return detail::temporary_generation |
         counter.fetch_add(JobPool::max_threads, std::memory_order_relaxed);
}

}  // namespace

/// In a record, the component's value follows this.
struct Commands::Header {
  Operation operation;
  Entity entity;
  Entity temporary;
  const ComponentType* type;
};

Entity Commands::record_creation(Operation operation, Entity original) {
  std::vector<Entity>& created = buffer_->created_.at(lane_).entities;
  const Entity temporary(static_cast<std::uint32_t>(created.size()), buffer_->stamp_ | lane_);
  created.emplace_back();
  record(operation, original, nullptr, nullptr, temporary);
  return temporary;
}

void Commands::record(Operation operation, Entity entity, const ComponentType* type,
                      const void* value, Entity temporary) {
  const Header header{operation, entity, temporary, type};
  const std::size_t value_size = value != nullptr ? type->size : 0;
  std::byte* bytes = buffer_->records_.append(lane_, key_, sizeof header + value_size);
  std::memcpy(bytes, &header, sizeof header);
  if (value_size != 0) {
    std::memcpy(bytes + sizeof header, value, value_size);
  }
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
      skipped += apply(world, records_.bytes(record)) ? 0U : 1U;
    }
  } catch (...) {
    clear();
    throw;
  }
  clear();
  return skipped;
}

void CommandBuffer::clear() {
  records_.clear();
  for (Created& lane : created_) {
    lane.entities.clear();
  }
  stamp_ = fresh_stamp();
}

bool CommandBuffer::apply(World& world, std::byte* record) {
  using Operation = Commands::Operation;
  detail::Storage& storage = world.storage();
  const auto header = load<Commands::Header>(record);
  const Entity entity = resolve(header.entity);

  if (header.operation == Operation::destroy) {
    return storage.destroy(entity);
  }
  if (header.operation == Operation::remove) {
    return storage.remove(entity, *header.type);
  }
  if (header.temporary) {
    const Entity made =
        header.operation == Operation::create ? storage.create({}) : storage.instantiate(entity);
    created_[header.temporary.generation() & lane_mask].entities[header.temporary.index()] = made;
    return static_cast<bool>(made);
  }

  std::byte* value = record + sizeof header;
  for (const Leaf& leaf : storage.registry().leaves(storage.registry().id_of(*header.type))) {
    if (leaf.type->kind == FieldKind::entity) {
      const Entity reference = resolve(load<Entity>(value + leaf.offset));
      std::memcpy(value + leaf.offset, &reference, sizeof reference);
    }
  }
  return header.operation == Operation::add ? storage.add(entity, {header.type, value})
                                            : storage.set(entity, {header.type, value});
}

Entity CommandBuffer::resolve(Entity entity) const {
  if (entity.generation() < detail::temporary_generation) {
    return entity;
  }
  const std::uint32_t lane = entity.generation() & lane_mask;
  if (entity.generation() - lane != stamp_ || lane >= created_.size() ||
      entity.index() >= created_[lane].entities.size()) {
    throw Error("a temporary entity was used outside the command buffer that created it");
  }
  return created_[lane].entities[entity.index()];
}

}  // namespace orrery
