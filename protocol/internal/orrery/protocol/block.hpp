// A block is the changes to one stream, in any encoding. BlockWriter makes one, and BlockReader
// applies it.
#pragma once

#include <cstdint>
#include <optional>

#include <orrery/protocol/encoding.hpp>
#include <orrery/protocol/frame.hpp>
#include <orrery/protocol/schema.hpp>

namespace orrery::wire {
struct Block;
}

namespace orrery::protocol {

struct BlockHeader {
  std::uint64_t stream = 0;
  Part part = Part::main;
  std::uint64_t tick = 0;
  /// The tick of the stream's previous block. A keyframe has none, and applies to an empty stream.
  std::optional<std::uint64_t> baseline{};

  bool operator==(const BlockHeader&) const = default;
};

/// It points into the payload that it was decoded from.
struct Block {
  BlockHeader header;
  /// What the stream's checksum must be afterwards.
  std::uint32_t checksum = 0;
  /// Null if it is packed.
  const wire::Block* plain = nullptr;
  Bytes packed{};
  /// Its packed bytes end with copies.
  bool compact = false;
};

}  // namespace orrery::protocol
