// The client's side of a stream: a verified block, and how it changes the stream's state.
#pragma once

#include <cstdint>
#include <optional>

#include <orrery/protocol/stream_state.hpp>

namespace orrery::wire {
struct Block;
}

namespace orrery::protocol {

/// It points into the payload that it was decoded from.
class Block {
 public:
  explicit Block(const wire::Block& table) : table_(&table) {}

  [[nodiscard]] std::uint64_t stream() const;
  [[nodiscard]] std::uint64_t tick() const;
  /// The tick of the stream's previous block. A keyframe has none, and applies to an empty stream.
  [[nodiscard]] std::optional<std::uint64_t> baseline() const;
  /// What the stream's checksum must be afterwards.
  [[nodiscard]] std::optional<std::uint64_t> checksum() const;

  /// Skips components and fields that the schema lacks. Throws ProtocolError, with the state
  /// partly changed, if the block names a row that does not exist or its vectors do not match.
  void apply_to(StreamState& state) const;

 private:
  const wire::Block* table_;
};

}  // namespace orrery::protocol
