// Gets the current values for the marked slots of a region, and hands them to a block writer. Most
// come with the notes. The rest lie all over the world's memory, so it fetches them in steps.
#pragma once

#include <span>
#include <vector>

#include <orrery/ecs/world.hpp>
#include <orrery/protocol/block_writer.hpp>

#include "codec/component_codec.hpp"
#include "replication/block_store.hpp"
#include "replication/slot_marks.hpp"

namespace orrery::server {

/// Each lane of the job pool has one. The world and the codec must outlive it.
class Sampler {
 public:
  Sampler(const World& world, const ComponentCodec& codec, std::size_t max_block_bytes);

  [[nodiscard]] protocol::BlockWriter& writer() { return writer_; }
  /// Empty, for a stream that has none left from earlier snapshots.
  [[nodiscard]] SlotMarks& spare_marks() { return spare_marks_; }

  /// Brings the state up to date through the writer, and clears the marks. They must include this
  /// snapshot's dirty slots.
  void sample(const Region& region, protocol::StreamState& state, SlotMarks& marks,
              DirtyList dirty_slots);
  /// Those that the last `sample` found.
  [[nodiscard]] std::span<const Death> deaths() const { return deaths_; }

 private:
  /// A slot whose entity is new, or may have changed in any way.
  struct Restless {
    Slot slot;
    bool entered;
    detail::Location where;
  };

  void sample_members(const Region& region, const protocol::StreamState& state,
                      SlotMarks::Bits bits);
  void sample_restless(std::size_t component);
  void sample_marked(const Region& region, std::size_t component, SlotMarks::Bits bits,
                     DirtyList dirty_slots);
  void sample_from_world(detail::Location where, std::size_t component, Slot slot);
  void write_gathered(std::size_t component);

  const detail::Storage* storage_;
  const ComponentCodec* codec_;
  protocol::BlockWriter writer_;
  SlotMarks spare_marks_;
  std::vector<Restless> restless_;
  std::vector<Slot> vacated_;
  std::vector<Death> deaths_;
  /// By slot: the copies that came with the notes. All are null between components.
  std::vector<const std::byte*> offered_;

  // Only the first `gathered_` mean anything.
  std::vector<Slot> slots_;
  std::vector<const std::byte*> values_;
  std::size_t gathered_ = 0;

  std::vector<const std::byte*> elements_;
  std::vector<protocol::Word> words_;
};

}  // namespace orrery::server
