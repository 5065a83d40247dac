// The blocks of one stream in one format, as the I/O thread keeps them: a short ring of deltas, and
// a keyframe while the ring still reaches back to it. They are immutable and shared, so a change is
// encoded once, and is never copied, however many clients receive it.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include <orrery/protocol/frame.hpp>
#include <orrery/protocol/prefetch.hpp>

namespace orrery::server {

using SharedFrame = std::shared_ptr<const protocol::Frame>;

struct EncodedBlock {
  std::uint64_t tick = 0;
  /// None for a keyframe.
  std::optional<std::uint64_t> baseline;
  /// Null in place of a block that was too large.
  SharedFrame frame;
  /// The frame's own.
  protocol::Bytes bytes;
};

/// Blocks for one client, with what keeps their bytes alive.
struct BlockBatch {
  std::vector<protocol::Bytes> blocks;
  std::vector<SharedFrame> owners;
  std::size_t bytes = 0;

  void add(const EncodedBlock& block) {
    protocol::prefetch_line(block.bytes.data());
    blocks.push_back(block.bytes);
    owners.push_back(block.frame);
    bytes += block.bytes.size();
  }

  void clear() {
    blocks.clear();
    owners.clear();
    bytes = 0;
  }
};

/// The tick thread makes it and passes pointers to it around, but only the I/O thread uses it.
class Channel {
 public:
  static constexpr std::size_t ring_size = 20;

  Channel(std::uint64_t id, std::uint8_t tier, std::size_t expected_keyframe_bytes)
      : id_(id), tier_(tier), keyframe_bytes_(expected_keyframe_bytes) {}

  /// The stream's id on the wire.
  [[nodiscard]] std::uint64_t id() const { return id_; }
  [[nodiscard]] std::uint8_t tier() const { return tier_; }
  /// The tick of the newest block. None before the first keyframe.
  [[nodiscard]] const std::optional<std::uint64_t>& head() const { return head_; }
  /// The size of the last keyframe, or a guess.
  [[nodiscard]] std::size_t keyframe_bytes() const { return keyframe_bytes_; }
  /// It has lost a block for good, so no client can follow it.
  [[nodiscard]] bool too_large() const { return too_large_; }

  void add(EncodedBlock block);

  /// Adds what takes a client from that tick, or from nothing, to the head. Returns false if that
  /// would need a keyframe, and there is none.
  bool add_since(std::optional<std::uint64_t> tick, BlockBatch& batch) const;

  /// True if it has no keyframe, and none has been asked for yet.
  bool mark_requested();

 private:
  bool add_deltas(std::uint64_t baseline, BlockBatch& batch) const;

  std::uint64_t id_;
  std::optional<std::uint64_t> head_;
  std::uint8_t tier_;
  bool requested_ = false;
  bool too_large_ = false;
  /// A copy of the ring's last. Nearly every client wants just that, and it saves a cache miss.
  EncodedBlock newest_;
  std::deque<EncodedBlock> ring_;
  std::size_t ring_bytes_ = 0;
  EncodedBlock keyframe_;
  std::size_t keyframe_bytes_;
};

/// A block on its way to the I/O thread.
struct PostedBlock {
  std::shared_ptr<Channel> channel;
  EncodedBlock block;
};

/// All that a client is to receive. Clients with the same interest share one, and it never changes.
struct Subscription {
  /// In the order of their ids.
  std::vector<std::shared_ptr<Channel>> channels;
  /// Positions in that list.
  std::vector<std::uint32_t> nearest_first;
};

}  // namespace orrery::server
