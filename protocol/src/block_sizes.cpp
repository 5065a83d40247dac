#include <algorithm>

#include <orrery/protocol/block_sizes.hpp>
#include <orrery/protocol/messages.hpp>

#include "encodings.hpp"

namespace orrery::protocol {
namespace {

template <class... Elements>
std::size_t bytes_of_vectors(const flatbuffers::Vector<Elements>*... vectors) {
  return ((size_of(vectors) * sizeof(Elements)) + ...);
}

void measure_plain(const wire::Block& block, std::span<std::size_t> sizes) {
  for (std::uint32_t index = 0; index < size_of(block.components()); ++index) {
    const wire::ComponentChanges& changes = *block.components()->Get(index);
    if (changes.component() >= sizes.size()) {
      continue;
    }
    std::size_t& size = sizes[changes.component()];
    size +=
        bytes_of_vectors(changes.lost(), changes.slots(), changes.disabled(), changes.lengths());
    for (std::uint32_t field = 0; field < size_of(changes.columns()); ++field) {
      const wire::Column& column = *changes.columns()->Get(field);
      size += bytes_of_vectors(column.i8(), column.i16(), column.i32(), column.i64(), column.f32(),
                               column.f64());
    }
  }
}

void measure_packed(const Block& block, const Schema& schema, const MemoryBudget& budget,
                    std::span<std::size_t> sizes) {
  Unpacker unpacker;
  PackedDecoder decoder(block, schema, budget, unpacker);
  Turnover turnover;
  decoder.read(turnover);
  ComponentChanges changes;
  for (std::size_t left = unpacker.rest().size(); decoder.next(changes);
       left = unpacker.rest().size()) {
    sizes[changes.component] += left - unpacker.rest().size();
  }
}

}  // namespace

std::vector<std::size_t> component_sizes(Bytes frame, const Schema& schema) {
  const MemoryBudget budget(std::size_t{64} << 20);
  budget.require(frame.size());
  const Bytes rest = frame.subspan(std::min<std::size_t>(frame.size(), frame_prefix_bytes));
  // The copy is aligned, as decoding needs.
  const std::vector<std::byte> payload(rest.begin(), rest.end());
  const ServerMessage message = decode_server_message(payload);
  const auto* block = std::get_if<Block>(&message);
  if (block == nullptr) {
    throw ProtocolError("the frame has no block");
  }
  std::vector<std::size_t> sizes(schema.size());
  block->plain != nullptr ? measure_plain(*block->plain, sizes)
                          : measure_packed(*block, schema, budget, sizes);
  return sizes;
}

}  // namespace orrery::protocol
