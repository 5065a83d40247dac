// The `packed` encoding. docs/protocol.md has its layout.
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

}  // namespace

Frame encode_packed(const BlockContents& contents, Packer& packer) {
  const BlockHeader& header = contents.header;
  packer.clear();
  packer.varint(header.stream);
  packer.varint(static_cast<std::uint64_t>(header.part));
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

  constexpr std::size_t envelope_bytes = 128;
  const Bytes bytes = packer.bytes();
  Builder builder = block_builder(bytes.size() + envelope_bytes);
  const auto vector =
      builder.CreateVector(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  return server_frame(builder, wire::CreatePackedBlock(builder, vector));
}

Block open_block(const wire::PackedBlock& table) {
  Unpacker unpacker;
  if (table.bytes() != nullptr) {
    unpacker.start(std::as_bytes(std::span(table.bytes()->data(), table.bytes()->size())));
  }
  Block block;
  block.header.stream = unpacker.varint();
  block.header.part = checked_part(unpacker.varint());
  block.header.tick = unpacker.varint();
  if (const std::uint64_t age = unpacker.varint(); age != 0) {
    block.header.baseline = block.header.tick - (age - 1);
  }
  block.checksum = unpacker.uint32();
  block.packed = unpacker.rest();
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
  turnover.ids.clear();
  Word low_half = 0;
  for (const std::uint64_t step : unpacker_->run(turnover.entered.size())) {
    low_half = wrapping_add(low_half, unzigzag(step)) & UINT32_MAX;
    turnover.ids.push_back(static_cast<std::uint64_t>(low_half));
  }
  const std::span<const std::uint64_t> high_halves = unpacker_->run(turnover.ids.size());
  for (std::size_t index = 0; index < high_halves.size(); ++index) {
    turnover.ids[index] |= high_halves[index] << 32;
  }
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
  for (const std::uint64_t length : unpacker_->run(schema.buffer ? changes.slots.size() : 0)) {
    check_limit(length, UINT32_MAX, "elements of a buffer");
    changes.lengths.push_back(static_cast<std::uint32_t>(length));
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
    const std::span<const std::uint64_t> numbers = unpacker_->run(elements);
    for (std::size_t index = 0; index < elements; ++index) {
      words[(index * width) + field] = unzigzag(numbers[index]);
    }
  }
}

}  // namespace orrery::protocol
