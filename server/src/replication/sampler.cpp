#include "replication/sampler.hpp"

#include <bit>
#include <utility>

namespace orrery::server {

namespace built_in = detail::built_in;

using protocol::Presence;

Sampler::Sampler(const World& world, const ComponentCodec& codec, std::size_t max_block_bytes)
    : storage_(&world.storage()), codec_(&codec), writer_(max_block_bytes) {}

void Sampler::sample_members(const Region& region, const protocol::StreamState& state,
                             std::span<const Slot> slots) {
  for (const Slot slot : slots.first(std::min(slots.size(), batch_size))) {
    storage_->entities().prefetch(std::bit_cast<Entity>(state.id(slot)));
    storage_->entities().prefetch(region.members()[slot]);
  }
  for (const Slot slot : slots) {
    const std::uint64_t old = state.id(slot);
    const std::uint64_t current = region.members()[slot].id();
    if (old != current && old != 0) {
      const detail::Location where = storage_->entities().locate(std::bit_cast<Entity>(old));
      writer_.remove(slot, where.chunk == nullptr || where.has(built_in::destroyed));
    }
    if (old != current && current != 0) {
      writer_.enter(slot, current);
    }
  }
}

void Sampler::offer(const Region& region, std::size_t component,
                    std::span<const DirtySlot> dirty_slots) {
  offered_.resize(std::max(offered_.size(), region.members().size()));
  for (const DirtySlot& dirty : dirty_slots) {
    if (dirty.component == component && dirty.has_value) {
      offered_[dirty.slot] = dirty.value.data();
    }
  }
}

void Sampler::distrust(std::span<const Slot> slots) {
  for (const Slot slot : slots) {
    if (slot < offered_.size()) {
      offered_[slot] = nullptr;
    }
  }
}

void Sampler::sample_component(const Region& region, const protocol::StreamState& state,
                               std::size_t component, std::span<const Slot> slots) {
  offered_.resize(std::max(offered_.size(), region.members().size()));
  const std::span<const Entity> members = region.members();
  const protocol::ComponentTable& table = state.table(component);
  const auto take_batch = [&] {
    const std::span<const Slot> batch = slots.first(std::min(slots.size(), batch_size));
    slots = slots.subspan(batch.size());
    for (const Slot slot : batch) {
      if (offered_[slot] == nullptr) {
        storage_->entities().prefetch(members[slot]);
      }
      table.prefetch(slot);
    }
    return batch;
  };
  for (std::span<const Slot> next = take_batch(); !next.empty();) {
    sample_batch(members, component, std::exchange(next, take_batch()));
  }
}

void Sampler::sample_batch(std::span<const Entity> members, std::size_t component,
                           std::span<const Slot> slots) {
  for (const Slot slot : slots) {
    if (const std::byte* copy = std::exchange(offered_[slot], nullptr)) {
      gather(slot, copy);
    } else {
      sample_from_world(members[slot], component, slot);
    }
  }
  write_gathered(component);
}

void Sampler::sample_from_world(Entity entity, std::size_t component, Slot slot) {
  const detail::ComponentId id = codec_->ids()[component];
  const detail::Location where = storage_->entities().locate(entity);
  const std::byte* value = where.chunk != nullptr ? where.find(id) : nullptr;
  if (value == nullptr) {
    writer_.erase(component, slot);
    return;
  }
  const ComponentType& type = *storage_->registry().types()[id];
  const bool enabled = !type.enableable || where.enabled(id);
  if (enabled && !type.buffer) {
    protocol::prefetch_line(value);
    gather(slot, value);
    return;
  }
  write_gathered(component);
  const detail::Elements elements = where.elements(id);
  elements_.clear();
  for (std::size_t index = 0; index < elements.count; ++index) {
    elements_.push_back(elements.bytes + (index * type.size));
  }
  writer_.set(component, {&slot, 1}, codec_->encode(component, elements_, words_),
              enabled ? Presence::enabled : Presence::disabled);
}

void Sampler::write_gathered(std::size_t component) {
  if (const std::size_t count = std::exchange(gathered_, 0); count != 0) {
    writer_.set(component, std::span(slots_).first(count),
                codec_->encode(component, std::span(values_).first(count), words_));
  }
}

}  // namespace orrery::server
