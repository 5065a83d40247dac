// Reads the world's current values for some slots of a region, and hands them to a block writer.
// A cell's entities lie all over memory, so it works in batches, and fetches each step of a batch
// before it needs it.
#pragma once

#include <array>
#include <span>
#include <vector>

#include <orrery/ecs/world.hpp>
#include <orrery/protocol/block_writer.hpp>

#include "codec/component_codec.hpp"
#include "replication/dirty_slots.hpp"

namespace orrery::server {

/// Each lane of the job pool has one. The world and the codec must outlive it.
class alignas(64) Sampler {
 public:
  Sampler(const World& world, const ComponentCodec& codec, std::size_t max_block_bytes);

  [[nodiscard]] protocol::BlockWriter& writer() { return writer_; }
  /// For the caller's own use.
  [[nodiscard]] std::array<std::vector<Slot>, 2>& scratch() { return scratch_; }

  /// Gives the slots the entities that the region has in them.
  void sample_members(const Region& region, const protocol::StreamState& state,
                      std::span<const Slot> slots);
  /// Takes the dirty slots' copies of the component, for the next `sample_component`.
  void offer(const Region& region, std::size_t component, std::span<const DirtySlot> dirty_slots);
  /// Drops what was offered for these slots, which may have another entity by now.
  void distrust(std::span<const Slot> slots);
  /// The slots must include all those for which something was offered.
  void sample_component(const Region& region, const protocol::StreamState& state,
                        std::size_t component, std::span<const Slot> slots);

 private:
  static constexpr std::size_t batch_size = 32;

  void sample_batch(std::span<const Entity> members, std::size_t component,
                    std::span<const Slot> slots);
  void sample_from_world(Entity entity, std::size_t component, Slot slot);
  void gather(Slot slot, const std::byte* value) {
    slots_[gathered_] = slot;
    values_[gathered_++] = value;
  }
  void write_gathered(std::size_t component);

  const detail::Storage* storage_;
  const ComponentCodec* codec_;
  protocol::BlockWriter writer_;
  std::array<std::vector<Slot>, 2> scratch_;
  /// By slot. All are null between components.
  std::vector<const std::byte*> offered_;
  std::array<Slot, batch_size> slots_{};
  std::array<const std::byte*, batch_size> values_{};
  std::uint32_t gathered_ = 0;
  std::vector<const std::byte*> elements_;
  std::vector<protocol::Word> words_;
};

}  // namespace orrery::server
