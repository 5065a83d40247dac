#include "replication/sampler.hpp"

#include <bit>
#include <utility>

namespace orrery::server {

namespace built_in = detail::built_in;

using protocol::Presence;

Sampler::Sampler(const World& world, const ComponentCodec& codec, std::size_t max_block_bytes)
    : storage_(&world.storage()), codec_(&codec), writer_(max_block_bytes) {}

void Sampler::sample(const Region& region, protocol::StreamState& state, SlotMarks& marks,
                     DirtyList dirty_slots) {
  const std::size_t slots = region.members().size();
  if (slots > offered_.size()) {
    offered_.resize(slots);
    slots_.resize(slots);
    values_.resize(slots);
  }
  writer_.begin(state);
  sample_members(region, state, marks.bits_of(DirtySlot::everything, slots));
  for (std::uint16_t component = 0; const protocol::ComponentSchema& schema : state.schema()) {
    if (schema.part == region.key().part && marks.has(component)) {
      sample_marked(region, component, marks.bits_of(component, slots), dirty_slots);
    } else if (schema.part == region.key().part) {
      sample_restless(component);
    }
    write_gathered(component++);
  }
  marks.clear();
}

void Sampler::sample_members(const Region& region, const protocol::StreamState& state,
                             SlotMarks::Bits bits) {
  const detail::EntityTable& entities = storage_->entities();
  const std::span<const Entity> members = region.members();
  restless_.clear();
  vacated_.clear();
  deaths_.clear();
  SlotMarks::each(bits, [&](Slot slot) {
    entities.prefetch(std::bit_cast<Entity>(state.id(slot)));
    entities.prefetch(members[slot]);
  });
  SlotMarks::each(bits, [&](Slot slot) {
    const std::uint64_t old = state.id(slot);
    const Entity current = members[slot];
    if (old != current.id() && old != 0) {
      const detail::Location where = entities.locate(std::bit_cast<Entity>(old));
      const bool destroyed = where.chunk == nullptr || where.has(built_in::destroyed);
      writer_.remove(slot, destroyed);
      if (destroyed && region.key().part == protocol::Part::main) {
        deaths_.push_back({old, slot});
      }
    }
    if (!current) {
      vacated_.push_back(slot);
      return;
    }
    if (old != current.id()) {
      writer_.enter(slot, current.id());
    }
    const detail::Location where = entities.locate(current);
    restless_.push_back({slot, old != current.id(), where});
    protocol::prefetch_line(where.find(built_in::position));
  });
}

void Sampler::sample_restless(std::size_t component) {
  const detail::ComponentId id = codec_->ids()[component];
  for (const auto& [slot, entered, where] : restless_) {
    if (!entered || where.has(id)) {
      sample_from_world(where, component, slot);
    }
  }
}

void Sampler::sample_marked(const Region& region, std::size_t component, SlotMarks::Bits bits,
                            DirtyList dirty_slots) {
  const detail::EntityTable& entities = storage_->entities();
  const std::span<const Entity> members = region.members();
  const std::byte** offered = offered_.data();
  if (DirtySlot::bytes_copied(*storage_->registry().types()[codec_->ids()[component]]) != 0) {
    for (const DirtySlot* dirty : dirty_slots) {
      if (dirty->component == component) {
        offered[dirty->slot] = dirty->value.data();
      }
    }
  }
  // What was noted for these may be of an entity that has left since.
  for (const Restless& restless : restless_) {
    offered[restless.slot] = nullptr;
    SlotMarks::set(bits, restless.slot);
  }
  for (const Slot slot : vacated_) {
    offered[slot] = nullptr;
    SlotMarks::reset(bits, slot);
  }
  std::size_t count = 0;
  SlotMarks::each(bits, [&, slots = slots_.data(), values = values_.data()](Slot slot) {
    slots[count] = slot;
    const std::byte* value = std::exchange(offered[slot], nullptr);
    values[count++] = value;
    if (value == nullptr) {
      entities.prefetch(members[slot]);
    }
  });
  // Gathering only ever overwrites what has been read.
  for (std::size_t index = 0; index < count; ++index) {
    if (const std::byte* value = values_[index]) {
      slots_[gathered_] = slots_[index];
      values_[gathered_++] = value;
    } else {
      sample_from_world(entities.locate(members[slots_[index]]), component, slots_[index]);
    }
  }
}

void Sampler::sample_from_world(detail::Location where, std::size_t component, Slot slot) {
  const detail::ComponentId id = codec_->ids()[component];
  const std::byte* value = where.find(id);
  if (value == nullptr) {
    writer_.erase(component, slot);
    return;
  }
  const ComponentType& type = *storage_->registry().types()[id];
  const bool enabled = !type.enableable || where.enabled(id);
  if (enabled && !type.buffer) {
    protocol::prefetch_line(value);
    slots_[gathered_] = slot;
    values_[gathered_++] = value;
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
