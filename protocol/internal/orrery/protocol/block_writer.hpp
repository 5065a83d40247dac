// The server's side of a stream. It takes current values, keeps those that differ from the stream's
// state, and encodes them in as many formats as clients want. One serves any number of streams in
// turn, so that its memory stays in the cache.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include <orrery/protocol/block.hpp>
#include <orrery/protocol/stream_state.hpp>

namespace orrery::protocol {

struct BlockFormat {
  Encoding encoding = Encoding::packed;
  ComponentSet components{};
  /// Only for `packed`.
  bool compact = false;

  bool operator==(const BlockFormat&) const = default;
};

/// After `begin`, name each slot at most once for each kind of change, in ascending order. Remove
/// an entity before another enters its slot, and let it enter before it is given components.
class BlockWriter {
 public:
  /// Encoding throws ProtocolError rather than give a larger frame.
  explicit BlockWriter(std::size_t max_bytes = max_server_payload);
  BlockWriter(BlockWriter&&) noexcept;
  ~BlockWriter();

  /// Starts on the next changes to this state.
  void begin(StreamState& state);
  void remove(Slot slot, bool destroyed);
  void enter(Slot slot, std::uint64_t id);
  /// `words` has the same number for each slot.
  void set(std::size_t component, std::span<const Slot> slots, std::span<const Word> words,
           Presence presence = Presence::enabled);
  void erase(std::size_t component, Slot slot);

  // Each of these gives a whole frame, which is valid until the next call.

  /// The changes since `begin`. Nothing if none shows in this format.
  std::optional<Bytes> encode_changes(const BlockHeader& header, const BlockFormat& format);
  /// The whole state. This forgets the changes since `begin`.
  Bytes encode_keyframe(const StreamState& state, const BlockHeader& header,
                        const BlockFormat& format);

 private:
  struct Work;

  std::unique_ptr<Work> work_;
};

}  // namespace orrery::protocol
