// The client's side of a stream: it applies blocks of any encoding. One serves any number of
// streams in turn, so that its memory stays in the cache.
//
// A block touches a few rows of a state that has left the cache since the last snapshot. So it is
// unpacked first, and those rows are fetched while other blocks are worked on.
#pragma once

#include <memory>
#include <span>

#include <orrery/protocol/block.hpp>
#include <orrery/protocol/stream_state.hpp>

namespace orrery::protocol {

/// Hears which slots a block affects.
class BlockObserver {
 public:
  BlockObserver() = default;
  BlockObserver(const BlockObserver&) = delete;
  BlockObserver& operator=(const BlockObserver&) = delete;
  virtual ~BlockObserver() = default;

  /// Before they are vacated.
  virtual void removing(std::span<const Slot> /*slots*/, bool /*destroyed*/) {}
  /// After they have their ids. They may have components or not.
  virtual void entered(std::span<const Slot> /*slots*/) {}
  /// Before one of their components changes. If one is vacant, the block is about to be refused.
  virtual void changing(std::span<const Slot> /*slots*/) {}
};

class BlockReader {
 public:
  static constexpr std::size_t max_unpacked = 4;

  /// Whom an unpacked block takes out of its stream, and whom it brings in.
  struct Comings {
    std::span<const Slot> left;
    std::span<const Slot> destroyed;
    std::span<const std::uint64_t> entering;
    std::span<const std::uint64_t> copies;
  };

  BlockReader();
  BlockReader(BlockReader&&) noexcept;
  ~BlockReader();

  // These take a block's number. Only the last `max_unpacked` that were unpacked may be named.

  /// Returns false if it is so large that it should be applied before another is unpacked. Throws
  /// ProtocolError if it is malformed, or would take more memory than the budget has free.
  bool unpack(std::size_t number, const Block& block, const Schema& schema, MemoryBudget& budget);
  [[nodiscard]] Comings comings(std::size_t number) const;
  void prefetch_changes(std::size_t number, const StreamState& state) const;
  void prefetch_turnover(std::size_t number, const StreamState& state) const;
  /// Once for each. Throws ProtocolError, with the state partly changed, if it does not fit.
  void apply(std::size_t number, StreamState& state, BlockObserver& observer);

 private:
  struct Work;

  std::unique_ptr<Work> work_;
};

}  // namespace orrery::protocol
