// The `packed` encoding, and its compact form. docs/packed-encoding.md has their layouts.
#include <bit>

#include "encodings.hpp"
#include "envelope.hpp"
#include "limit.hpp"
#include "prediction.hpp"

namespace orrery::protocol {
namespace {

void pack_columns(Packer& packer, std::span<const Word> words, std::size_t width) {
  for (std::size_t field = 0; field < width; ++field) {
    packer.run(words.size() / width,
               [&](std::size_t index) { return zigzag(words[(index * width) + field]); });
  }
}

void pack_turnover(Packer& packer, const Turnover& turnover) {
  packer.slots(turnover.left);
  packer.slots(turnover.destroyed);
  packer.slots(turnover.entered);
  const std::span<const std::uint64_t> ids = turnover.ids;
  const auto low_half = [&](std::size_t index) {
    return static_cast<Word>(ids[index] & UINT32_MAX);
  };
  packer.run(ids.size(), [&](std::size_t index) {
    return zigzag(low_half(index) - (index == 0 ? 0 : low_half(index - 1)));
  });
  packer.run(ids.size(), [&](std::size_t index) { return ids[index] >> 32; });
}

// From the tick on, both forms are the same.
void pack_contents(Packer& packer, const BlockContents& contents) {
  const BlockHeader& header = contents.header;
  packer.varint(header.tick);
  packer.varint(header.baseline ? header.tick - *header.baseline + 1 : 0);
  packer.uint32(contents.checksum);
  pack_turnover(packer, *contents.turnover);
  packer.varint(contents.components.size());
  for (const ComponentChanges* changes : contents.components) {
    const ComponentSchema& schema = contents.state->schema()[changes->component];
    packer.varint(changes->component);
    packer.slots(changes->lost);
    packer.slots(changes->slots);
    if (schema.enableable) {
      packer.slots(changes->disabled);
    }
    packer.run(changes->lengths.size(), [&](std::size_t index) { return changes->lengths[index]; });
    pack_columns(packer, changes->words, schema.fields.size());
    pack_columns(packer, changes->trends, schema.fields.size());
  }
}

void pack_copies(Packer& packer, const Copies& copies) {
  packer.varint(copies.slots.size());
  const Word* difference = copies.differences.data();
  Slot next = 0;
  std::uint32_t last_index = 0;
  for (std::size_t copy = 0; copy < copies.slots.size(); ++copy) {
    const Slot slot = copies.slots[copy];
    const auto index = static_cast<std::uint32_t>(copies.ids[copy]);
    const auto [model, differing] = copies.sources[copy];
    packer.varint(slot - std::exchange(next, slot + 1));
    packer.varint(zigzag(Word{model} - slot));
    packer.varint(zigzag(Word{index} - std::exchange(last_index, index)));
    packer.varint(copies.ids[copy] >> 32);
    packer.varint(differing);
    for (std::uint32_t bits = differing; bits != 0; bits &= bits - 1) {
      packer.varint(zigzag(*difference++));
    }
  }
}

Block open_contents(Unpacker& unpacker, std::uint64_t stream, std::uint64_t part) {
  Block block{{stream, checked_part(part), unpacker.varint()}};
  if (const std::uint64_t age = unpacker.varint(); age != 0) {
    block.header.baseline = block.header.tick - (age - 1);
  }
  block.checksum = unpacker.uint32();
  block.packed = unpacker.rest();
  return block;
}

}  // namespace

Bytes encode_packed(const BlockContents& contents, EncodingRoom& room) {
  Packer& packer = room.packer;
  packer.clear();
  packer.varint(contents.header.stream);
  packer.varint(static_cast<std::uint64_t>(contents.header.part));
  pack_contents(packer, contents);

  const Bytes bytes = packer.bytes();
  room.builder.Clear();
  room.frame.clear();
  const auto vector =
      room.builder.CreateVector(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  append_server_frame(room.builder, wire::CreatePackedBlock(room.builder, vector), room.frame);
  return room.frame;
}

Bytes encode_compact(const BlockContents& contents, const Copies& copies, EncodingRoom& room) {
  Packer& packer = room.packer;
  packer.clear();
  packer.uint32(0);
  packer.varint((2 * static_cast<std::uint64_t>(contents.header.part)) + 1);
  packer.varint(contents.header.stream);
  pack_contents(packer, contents);
  pack_copies(packer, copies);
  const std::size_t length = packer.bytes().size() - frame_prefix_bytes;
  check_length(length, max_server_payload);
  packer.set_first_uint32(static_cast<std::uint32_t>(length));
  return packer.bytes();
}

Block open_block(const wire::PackedBlock& table) {
  Unpacker unpacker;
  if (table.bytes() != nullptr) {
    unpacker.start(std::as_bytes(std::span(table.bytes()->data(), table.bytes()->size())));
  }
  const std::uint64_t stream = unpacker.varint();
  return open_contents(unpacker, stream, unpacker.varint());
}

Block open_compact_block(Bytes payload) {
  Unpacker unpacker;
  unpacker.start(payload);
  const std::uint64_t part = unpacker.varint() / 2;
  Block block = open_contents(unpacker, unpacker.varint(), part);
  block.compact = true;
  return block;
}

PackedDecoder::PackedDecoder(const Block& block, const Schema& schema, const MemoryBudget& budget,
                             Unpacker& unpacker)
    : schema_(&schema), budget_(&budget), unpacker_(&unpacker), keyframe_(!block.header.baseline) {
  unpacker.start(block.packed);
}

void PackedDecoder::read(Turnover& turnover) {
  unpacker_->slots(turnover.left, *budget_);
  unpacker_->slots(turnover.destroyed, *budget_);
  unpacker_->slots(turnover.entered, *budget_);
  std::vector<std::uint64_t>& ids = turnover.ids;
  ids.resize(turnover.entered.size());
  unpacker_->run(ids.size(), [&](std::size_t index, std::uint64_t step) { ids[index] = step; });
  for (std::uint64_t low_half = 0; std::uint64_t& id : ids) {
    id = low_half = (low_half + static_cast<std::uint64_t>(unzigzag(id))) & UINT32_MAX;
  }
  unpacker_->run(ids.size(), [&](std::size_t index, std::uint64_t high_half) {
    ids[index] = (ids[index] & UINT32_MAX) | (high_half << 32);
  });
  remaining_ = unpacker_->varint();
}

bool PackedDecoder::next(ComponentChanges& changes) {
  if (remaining_ == 0) {
    return false;
  }
  --remaining_;
  changes.component = unpacker_->varint();
  if (changes.component >= schema_->size()) {
    throw ProtocolError("a packed block names a component that the schema lacks");
  }
  const ComponentSchema& schema = (*schema_)[changes.component];
  unpacker_->slots(changes.lost, *budget_);
  unpacker_->slots(changes.slots, *budget_);
  clear_all(changes.disabled, changes.lengths, changes.trends);
  if (schema.enableable) {
    unpacker_->slots(changes.disabled, *budget_);
  }
  if (schema.buffer) {
    changes.lengths.resize(changes.slots.size());
    unpacker_->run(changes.lengths.size(), [&](std::size_t index, std::uint64_t length) {
      check_limit(length, UINT32_MAX, "elements of a buffer");
      changes.lengths[index] = static_cast<std::uint32_t>(length);
    });
  }
  read_columns(changes.words, changes.elements(schema), schema.fields.size());
  if (keyframe_ && has_trends(schema)) {
    read_columns(changes.trends, changes.slots.size(), schema.fields.size());
  }
  return true;
}

void PackedDecoder::read_columns(std::vector<Word>& words, std::size_t elements,
                                 std::size_t width) {
  require_room(*budget_, elements, width);
  words.resize(elements * width);
  for (std::size_t field = 0; field < width; ++field) {
    unpacker_->run(elements,
                   [column = words.data(), field, width](std::size_t index, std::uint64_t number) {
                     column[(index * width) + field] = unzigzag(number);
                   });
  }
}

void PackedDecoder::read(Copies& copies) {
  Unpacker& input = *unpacker_;
  const std::uint64_t count = input.varint();
  // Each byte becomes a word at most.
  budget_->require(count == 0 ? 0 : input.rest().size() * sizeof(Word));
  std::uint64_t next = 0;
  std::uint64_t index = 0;
  for (std::uint64_t copy = 0; copy < count; ++copy) {
    const std::uint64_t slot = next + std::min<std::uint64_t>(input.varint(), max_slots);
    next = slot + 1;
    check_limit(next, max_slots, "slots");
    const std::uint64_t model = slot + static_cast<std::uint64_t>(unzigzag(input.varint()));
    check_limit(model, max_slots, "slots");
    index = (index + static_cast<std::uint64_t>(unzigzag(input.varint()))) & UINT32_MAX;
    copies.slots.push_back(static_cast<Slot>(slot));
    copies.ids.push_back(index | (input.varint() << 32));
    const std::uint64_t differing = input.varint();
    check_limit(differing, UINT32_MAX, "a copy's mask");
    copies.sources.push_back({static_cast<Slot>(model), static_cast<std::uint32_t>(differing)});
    for (std::uint64_t bits = differing; bits != 0; bits &= bits - 1) {
      copies.differences.push_back(unzigzag(input.varint()));
    }
  }
}

}  // namespace orrery::protocol
