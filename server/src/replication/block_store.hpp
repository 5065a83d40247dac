// The blocks that were encoded for one snapshot. They lie side by side in a few large pieces of
// memory, which go when the last I/O thread has no more use for any. Once it is posted, nothing in
// it changes.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include <orrery/protocol/frame.hpp>

namespace orrery::server {

/// A stream in one format, as both sides of the feed know it.
struct ChannelId {
  /// The stream's id on the wire. No two have the same, and later ones are higher.
  std::uint64_t stream = 0;
  /// Small, and used again once the stream is gone.
  std::uint32_t index = 0;
};

/// An entity that a delta lists as destroyed.
struct Death {
  std::uint64_t id = 0;
  std::uint32_t slot = 0;
};

struct EncodedBlock;

/// The block may be used only while the store of that snapshot is there.
struct BlockLink {
  const EncodedBlock* block = nullptr;
  std::uint64_t serial = 0;
};

struct EncodedBlock {
  /// From this size on a block has memory of its own, so that slow clients can keep just that.
  static constexpr std::size_t large_bytes = std::size_t{16} << 10;

  ChannelId channel;
  /// A whole frame. It is empty in place of one that was too large.
  protocol::Bytes bytes;
  std::uint64_t tick = 0;
  /// How many deltas the stream has had by now. A paused world may have several of one tick.
  std::uint64_t version = 0;
  /// For a delta, the one before it.
  BlockLink previous;
  bool keyframe = false;
  /// Only for a delta of the main part.
  std::span<const Death> deaths{};
  /// Only if it is large.
  std::shared_ptr<const protocol::Frame> own{};
};

class BlockStore {
 public:
  /// About so many bytes are expected from all the lanes of the job pool together.
  BlockStore(std::uint64_t serial, unsigned lanes, std::size_t expected_bytes)
      : serial_(serial), first_bytes_(1024 + (expected_bytes / lanes)), lanes_(lanes) {}

  /// That of its snapshot.
  [[nodiscard]] std::uint64_t serial() const { return serial_; }

  /// Copies its bytes and its deaths too. Lanes may add side by side.
  BlockLink add(unsigned lane, EncodedBlock block) {
    if (!lanes_[lane]) {
      lanes_[lane] = std::make_unique<Lane>(first_bytes_);
    }
    Lane& own = *lanes_[lane];
    if (block.bytes.size() >= EncodedBlock::large_bytes) {
      block.own = std::make_shared<const protocol::Frame>(block.bytes.begin(), block.bytes.end());
      block.bytes = *block.own;
      own.bytes_apart += block.bytes.size();
    } else {
      auto* bytes = static_cast<std::byte*>(own.memory.allocate(block.bytes.size(), 1));
      block.bytes = {bytes, std::ranges::copy(block.bytes, bytes).out};
    }
    if (!block.deaths.empty()) {
      auto* deaths =
          std::pmr::polymorphic_allocator<Death>(&own.memory).allocate(block.deaths.size());
      const std::span copy(deaths, block.deaths.size());
      std::ranges::uninitialized_copy(block.deaths, copy);
      block.deaths = copy;
    }
    own.bytes += block.bytes.size() + block.deaths.size_bytes() + (sizeof block * 5 / 4);
    return {&own.blocks.emplace_back(std::move(block)), serial_};
  }

  /// Those of one stream come in their order.
  template <class Visit>
  void each(Visit visit) const {
    for (const std::unique_ptr<Lane>& lane : lanes_) {
      if (lane) {
        std::ranges::for_each(lane->blocks, visit);
      }
    }
  }

  [[nodiscard]] std::size_t size() const {
    return sum([](const Lane& lane) { return lane.blocks.size(); });
  }
  /// About how much memory they take.
  [[nodiscard]] std::size_t bytes() const {
    return sum([](const Lane& lane) { return lane.bytes; });
  }
  /// The same, without the large ones.
  [[nodiscard]] std::size_t bytes_side_by_side() const {
    return sum([](const Lane& lane) { return lane.bytes - lane.bytes_apart; });
  }

 private:
  struct alignas(64) Lane {
    explicit Lane(std::size_t first_bytes) : memory(first_bytes) {}

    std::pmr::monotonic_buffer_resource memory;
    std::pmr::deque<EncodedBlock> blocks{&memory};
    std::size_t bytes = 0;
    std::size_t bytes_apart = 0;
  };

  template <class Count>
  [[nodiscard]] std::size_t sum(Count count) const {
    std::size_t total = 0;
    for (const std::unique_ptr<Lane>& lane : lanes_) {
      total += lane ? count(*lane) : 0;
    }
    return total;
  }

  std::uint64_t serial_;
  std::size_t first_bytes_;
  std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace orrery::server
