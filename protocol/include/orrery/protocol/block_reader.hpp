// The client's side of a stream: it applies blocks of either encoding. One serves any number of
// streams in turn, so that its memory stays in the cache.
#pragma once

#include <memory>
#include <span>

#include <orrery/protocol/block.hpp>
#include <orrery/protocol/stream_state.hpp>

namespace orrery::protocol {

/// Hears which slots a block affects, in this order.
class BlockObserver {
 public:
  BlockObserver() = default;
  BlockObserver(const BlockObserver&) = delete;
  BlockObserver& operator=(const BlockObserver&) = delete;
  virtual ~BlockObserver() = default;

  /// A hint that this id is about to enter.
  virtual void expect(std::uint64_t /*id*/) {}
  /// Before they are vacated.
  virtual void removing(std::span<const Slot> /*slots*/, bool /*destroyed*/) {}
  /// After they have their ids, and before they have components.
  virtual void entered(std::span<const Slot> /*slots*/) {}
  /// Before one of their components changes.
  virtual void changing(std::span<const Slot> /*slots*/) {}
};

class BlockReader {
 public:
  BlockReader();
  BlockReader(BlockReader&&) noexcept;
  ~BlockReader();

  /// Throws ProtocolError, with the state partly changed, if the block does not fit the state, or
  /// if unpacking it would take more memory than the budget has free.
  void apply(const Block& block, StreamState& state, const MemoryBudget& budget,
             BlockObserver& observer);

 private:
  struct Work;

  std::unique_ptr<Work> work_;
};

}  // namespace orrery::protocol
