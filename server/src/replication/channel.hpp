// What an I/O thread knows of one stream in one format: its latest deltas, and a keyframe while
// those still reach back to it. The blocks are immutable and shared by all threads, so a change is
// encoded once, however many clients receive it.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "replication/block_store.hpp"

namespace orrery::server {

/// Blocks for one client, with what keeps their bytes alive.
struct BlockBatch {
  std::vector<protocol::Bytes> blocks;
  /// Of the small ones.
  std::vector<std::shared_ptr<const BlockStore>> owners;
  std::vector<std::shared_ptr<const protocol::Frame>> large;
  std::size_t bytes = 0;

  void clear() {
    blocks.clear();
    owners.clear();
    large.clear();
    bytes = 0;
  }
};

/// The stores of the last snapshots.
class BlockHistory {
 public:
  void add(std::shared_ptr<const BlockStore> store);
  [[nodiscard]] bool has(const BlockLink& link) const {
    return !stores_.empty() && link.serial >= oldest_;
  }
  /// It must have the block. The bytes are that block's, which spares a look at it.
  void lend(protocol::Bytes bytes, const BlockLink& link, BlockBatch& batch) const;

 private:
  [[nodiscard]] bool has_too_many() const;

  std::deque<std::shared_ptr<const BlockStore>> stores_;
  std::uint64_t oldest_ = 0;
  std::size_t bytes_ = 0;
};

class alignas(64) Channel {
 public:
  static constexpr std::size_t max_deltas = 20;

  explicit Channel(std::uint64_t stream = 0) : stream_(stream) {}

  /// Its id on the wire.
  [[nodiscard]] std::uint64_t stream() const { return stream_; }
  // Of the newest block, or 0.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  /// The size of the last keyframe, or 0.
  [[nodiscard]] std::size_t keyframe_bytes() const { return keyframe_bytes_; }
  /// It has lost a block for good, so no client can follow it.
  [[nodiscard]] bool too_large() const { return too_large_; }

  void add(const EncodedBlock& block, std::uint64_t serial);

  enum class Served : std::uint8_t { not_yet, by_deltas, by_keyframe };
  /// Adds what takes a client from that version, or from nothing, to the newest, unless that would
  /// need a keyframe and there is none.
  Served add_since(std::optional<std::uint64_t> version, const BlockHistory& history,
                   BlockBatch& batch) const;

  /// True if it has no keyframe, and none has been asked for yet.
  bool mark_requested(const BlockHistory& history);

 private:
  using Deltas = std::array<BlockLink, max_deltas>;

  /// Newest first. Returns false if some are gone, or a keyframe would be far smaller.
  bool find_deltas(std::uint64_t count, const BlockHistory& history, Deltas& deltas) const;
  [[nodiscard]] std::optional<std::size_t> find_keyframe(const BlockHistory& history,
                                                         Deltas& deltas) const;

  // Nearly every client wants just the newest delta, and the first cache line has all of that.
  std::uint64_t version_ = 0;
  std::uint64_t tick_ = 0;
  BlockLink delta_;
  protocol::Bytes delta_bytes_;
  std::uint64_t stream_;
  bool too_large_ = false;
  bool requested_ = false;

  BlockLink keyframe_;
  std::size_t keyframe_bytes_ = 0;
};

}  // namespace orrery::server
