// What a server sends, through a client's session and out of its replica; and packed blocks alone,
// where no checksum stands in the fuzzer's way.
#include <map>

#include <orrery/client/interpolation.hpp>
#include <orrery/protocol/json.hpp>

#include "session.hpp"
#include "support/frames.hpp"
#include "target.hpp"

namespace orrery::fuzz {
namespace {

constexpr std::size_t client_memory = std::size_t{4} << 20;

std::string replica_as_json(const client::Replica& replica) {
  std::string text;
  for (std::size_t component = 0; component < replica.schema().size(); ++component) {
    const std::vector<protocol::FieldSchema>& fields = replica.schema()[component].fields;
    const protocol::JsonShape shape(fields);
    replica.each([&](client::EntityView entity) {
      for (std::size_t element = 0; element < entity.elements(component); ++element) {
        shape.append(entity.words(component).subspan(element * fields.size(), fields.size()), text);
      }
    });
  }
  return text;
}

bool follow_server(std::string_view input) {
  client::Interpolation interpolation;
  client::Session session(
      "fuzz",
      {.join = protocol::Fields(),
       .max_memory = client_memory,
       .on_entity = {.changed = [](client::EntityView /*entity*/, std::size_t /*which*/) {}},
       .on_snapshot = [&](const client::Replica& own) { interpolation.record(own); },
       .on_event = [](std::uint64_t /*tick*/, const protocol::Struct& /*event*/) {}});
  try {
    session.receive(test::bytes_of(input), {});
  } catch (const protocol::ProtocolError&) {
    return false;
  } catch (const std::invalid_argument&) {
    return false;
  }
  if (!session.welcomed()) {
    return false;
  }
  interpolation.each(static_cast<double>(session.replica().tick()) - 1.5,
                     [](std::uint64_t /*id*/, const client::Pose& /*pose*/) {});
  return !replica_as_json(session.replica()).empty();
}

/// The start of each golden stream, up to the first answer, which would be to no command.
Inputs server_seeds() {
  Inputs seeds;
  for (const char* name :
       {"golden/zoo.packed.bin", "golden/zoo.plain.bin", "golden/zoo.compact.bin"}) {
    const std::string stream = read_test_file(name);
    protocol::FrameReader reader(protocol::max_server_payload);
    std::size_t end = 0;
    for (protocol::Bytes rest = test::bytes_of(stream);
         reader.read(rest) && !std::holds_alternative<protocol::Answers>(
                                  protocol::decode_server_message(reader.payload()));) {
      end = stream.size() - rest.size();
    }
    seeds.push_back(stream.substr(0, end));
  }
  return seeds;
}

const test::Transcript& golden_packed() {
  static const test::Transcript transcript = [] {
    test::Transcript own;
    own.receive(test::bytes_of(read_test_file("golden/zoo.packed.bin")));
    return own;
  }();
  return transcript;
}

/// The pieces are a keyframe and its deltas.
template <bool Compact>
bool apply_packed(std::string_view input) {
  static const protocol::Schema schema = golden_packed().all<protocol::Welcome>().front().schema;
  protocol::MemoryBudget budget(client_memory);
  protocol::StreamState state(schema, &budget);
  protocol::BlockReader reader;
  protocol::BlockObserver nobody;
  protocol::Block block;
  try {
    for (const std::string_view piece : split_pieces(input)) {
      // A copy, so that a read past its end is caught.
      const std::vector<char> bytes(piece.begin(), piece.end());
      block.packed = std::as_bytes(std::span(bytes));
      block.compact = Compact;
      reader.unpack(0, block, schema, budget);
      reader.prefetch_turnover(0, state);
      reader.prefetch_changes(0, state);
      reader.apply(0, state, nobody);
      block.header.baseline = 0;
    }
  } catch (const protocol::ProtocolError&) {
    return false;
  }
  return true;
}

Inputs packed_seeds() {
  std::map<std::uint64_t, Inputs> streams;
  for (const protocol::Block& block : golden_packed().all<protocol::Block>()) {
    Inputs& pieces = streams[block.header.stream];
    pieces.resize(block.header.baseline ? pieces.size() : 0);
    pieces.emplace_back(reinterpret_cast<const char*>(block.packed.data()), block.packed.size());
  }
  Inputs seeds;
  for (const auto& [stream, pieces] : streams) {
    seeds.push_back(join_pieces(pieces));
  }
  return seeds;
}

/// The packed ones, with no copies, and a block that fills slot 0 and copies it to slot 1.
Inputs compact_seeds() {
  Inputs seeds;
  for (const std::string& seed : packed_seeds()) {
    Inputs pieces;
    for (const std::string_view piece : split_pieces(seed)) {
      pieces.push_back(std::string(piece) + '\0');
    }
    seeds.push_back(join_pieces(pieces));
  }
  seeds.push_back(join_pieces(Inputs{std::string{0, 0, 1, 0, 0, 1, 2, 1, 1, 0, 1, 1, 1, 4, 1, 0}}));
  return seeds;
}

}  // namespace

const Target server_frames{"server_frames", follow_server, server_seeds};
const Target packed_blocks{"packed_blocks", apply_packed<false>, packed_seeds};
const Target compact_blocks{"compact_blocks", apply_packed<true>, compact_seeds};

}  // namespace orrery::fuzz
