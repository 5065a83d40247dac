// The ways to write a block's changes as bytes, and to read them again.
#pragma once

#include <span>

#include <orrery/protocol/block.hpp>

#include "changes.hpp"
#include "envelope.hpp"
#include "packing.hpp"

namespace orrery::protocol {

struct BlockContents {
  BlockHeader header;
  std::uint32_t checksum;
  /// As the block leaves it.
  const StreamState* state;
  const Turnover* turnover;
  std::span<const ComponentChanges* const> components;
};

/// The memory that encoding keeps from one block to the next.
struct EncodingRoom {
  explicit EncodingRoom(std::size_t max_bytes) : builder(block_builder(max_bytes)) {}

  Packer packer;
  Builder builder;
  Frame frame;
  std::vector<Word> column;
  std::vector<flatbuffers::Offset<wire::Column>> columns;
  std::vector<flatbuffers::Offset<wire::ComponentChanges>> components;
};

// Each gives a whole frame, which lies in the room. If one throws, the room must be replaced.
Bytes encode_plain(const BlockContents& contents, EncodingRoom& room);
Bytes encode_packed(const BlockContents& contents, EncodingRoom& room);
Bytes encode_compact(const BlockContents& contents, const Copies& copies, EncodingRoom& room);

// These read the header, and throw ProtocolError if it is wrong.
Block open_block(const wire::Block& table);
Block open_block(const wire::PackedBlock& table);
Block open_compact_block(Bytes payload);

/// Call `read` once, and then `next` until it returns false. They throw ProtocolError if the lists
/// do not match one another, and leave it to the caller to check them against the state.
class PlainDecoder {
 public:
  PlainDecoder(const Block& block, const Schema& schema, const MemoryBudget& budget)
      : table_(block.plain), schema_(&schema), budget_(&budget) {}

  void read(Turnover& turnover) const;
  /// Skips components and fields that the schema lacks.
  bool next(ComponentChanges& changes);

 private:
  const wire::Block* table_;
  const Schema* schema_;
  const MemoryBudget* budget_;
  std::uint32_t next_ = 0;
};

/// Used as PlainDecoder is.
class PackedDecoder {
 public:
  PackedDecoder(const Block& block, const Schema& schema, const MemoryBudget& budget,
                Unpacker& unpacker);

  void read(Turnover& turnover);
  bool next(ComponentChanges& changes);
  /// Last, and only for a compact block.
  void read(Copies& copies);

 private:
  void read_columns(std::vector<Word>& words, std::size_t elements, std::size_t width);

  const Schema* schema_;
  const MemoryBudget* budget_;
  Unpacker* unpacker_;
  bool keyframe_;
  std::uint64_t remaining_ = 0;
};

/// Throws ProtocolError unless the budget has room to decode this many elements.
inline void require_room(const MemoryBudget& budget, std::size_t elements, std::size_t width) {
  constexpr std::size_t most = UINT32_MAX;
  budget.require(elements > most ? SIZE_MAX : elements * (width + 1) * 2 * sizeof(Word));
}

}  // namespace orrery::protocol
