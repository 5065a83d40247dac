// The client's side of a stream: it applies blocks of either encoding. One serves any number of
// streams in turn, so that its memory stays in the cache.
//
// A block touches a few rows of a state that has left the cache since the last snapshot. So several
// are unpacked first, and what they all need is fetched at once, before any is applied.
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

  /// Before they are vacated.
  virtual void removing(std::span<const Slot> /*slots*/, bool /*destroyed*/) {}
  /// After they have their ids, and before they have components.
  virtual void entered(std::span<const Slot> /*slots*/) {}
  /// Before one of their components changes.
  virtual void changing(std::span<const Slot> /*slots*/) {}
};

class BlockReader {
 public:
  static constexpr std::size_t max_unpacked = 16;

  /// Whom an unpacked block takes out of its stream, and whom it brings in.
  struct Comings {
    std::span<const Slot> left;
    std::span<const Slot> destroyed;
    std::span<const std::uint64_t> entering;
  };

  BlockReader();
  BlockReader(BlockReader&&) noexcept;
  ~BlockReader();

  /// Unpacks the first block, and the next few if they are small, and returns how many. Throws
  /// ProtocolError if one is malformed, or would take more memory than the budget has free.
  std::size_t unpack(std::span<const Block> blocks, const Schema& schema, MemoryBudget& budget);

  // These take a position among the blocks that were last unpacked.

  [[nodiscard]] Comings comings(std::size_t block) const;
  void prefetch(std::size_t block, const StreamState& state) const;
  /// Once for each. Throws ProtocolError, with the state partly changed, if it does not fit.
  void apply(std::size_t block, StreamState& state, BlockObserver& observer);

 private:
  struct Work;

  std::unique_ptr<Work> work_;
};

}  // namespace orrery::protocol
