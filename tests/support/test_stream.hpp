// One stream, written by hand, for tests that need blocks and no server.
#pragma once

#include <array>
#include <vector>

#include <orrery/protocol/block_reader.hpp>
#include <orrery/protocol/block_writer.hpp>
#include <orrery/protocol/messages.hpp>

#include "support/frames.hpp"

namespace orrery::test {

/// As for BlockWriter, slots must be named in ascending order.
class TestStream {
 public:
  TestStream(const protocol::Schema& schema, std::uint64_t id) : state_(schema), id_(id) {
    writer_.begin(state_);
  }

  [[nodiscard]] const protocol::StreamState& state() const { return state_; }
  [[nodiscard]] protocol::BlockWriter& writer() { return writer_; }

  /// In the slot after the last that was used.
  protocol::Slot enter(std::uint64_t id) {
    writer_.enter(next_slot_, id);
    return next_slot_++;
  }

  void set(protocol::Slot slot, std::size_t component, const std::vector<protocol::Word>& words,
           protocol::Presence presence = protocol::Presence::enabled) {
    writer_.set(component, std::array{slot}, words, presence);
  }

  /// The changes since the last block, which it leaves pending. Empty if there are none.
  protocol::Frame changes(std::uint64_t tick, const protocol::BlockFormat& format = {}) {
    return copy_of(
        writer_.encode_changes({id_, {}, tick, tick_}, format).value_or(protocol::Bytes{}));
  }

  protocol::Frame delta(std::uint64_t tick, const protocol::BlockFormat& format = {}) {
    return commit(tick, changes(tick, format));
  }

  protocol::Frame keyframe(std::uint64_t tick, const protocol::BlockFormat& format = {}) {
    return commit(tick, copy_of(writer_.encode_keyframe(state_, {id_, {}, tick}, format)));
  }

 private:
  static protocol::Frame copy_of(protocol::Bytes frame) { return {frame.begin(), frame.end()}; }

  protocol::Frame commit(std::uint64_t tick, protocol::Frame frame) {
    tick_ = tick;
    writer_.begin(state_);
    return frame;
  }

  protocol::StreamState state_;
  protocol::BlockWriter writer_;
  std::uint64_t id_;
  std::uint64_t tick_ = 0;
  protocol::Slot next_slot_ = 0;
};

/// Returns whether the checksum was right.
inline bool apply_block(const protocol::Block& block, protocol::StreamState& state,
                        protocol::MemoryBudget& budget) {
  protocol::BlockObserver nobody;
  protocol::BlockReader reader;
  reader.unpack(0, block, state.schema(), budget);
  reader.apply(0, state, nobody);
  return block.checksum == state.checksum();
}

inline bool apply_block(const protocol::Block& block, protocol::StreamState& state) {
  protocol::MemoryBudget unlimited;
  return apply_block(block, state, unlimited);
}

inline bool apply_frame(const protocol::Frame& frame, protocol::StreamState& state) {
  const std::vector<std::byte> payload = payload_of(frame);
  return apply_block(std::get<protocol::Block>(protocol::decode_server_message(payload)), state);
}

/// Gives a client::WritableReplica a snapshot of these blocks. Returns whether all were right.
template <class Replica>
bool apply_snapshot(Replica& replica, const protocol::Snapshot& snapshot,
                    const std::vector<protocol::Frame>& frames) {
  Transcript transcript;
  for (const protocol::Frame& frame : frames) {
    transcript.receive(frame);
  }
  protocol::BlockReader reader;
  return replica.apply(snapshot, transcript.all<protocol::Block>(), reader).empty();
}

}  // namespace orrery::test
