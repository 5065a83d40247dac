// What travels on the datagram lane, and the message on the connection that opens one. A datagram
// holds only what the next one replaces, so none is ever sent again.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <orrery/protocol/play.hpp>
#include <orrery/protocol/prediction.hpp>

namespace orrery::protocol {

/// Of a UDP payload, which any path carries in one piece.
inline constexpr std::size_t max_packet_bytes = 1200;
/// What is left of that inside a DTLS record.
inline constexpr std::size_t max_datagram_bytes = max_packet_bytes - 37;
inline constexpr std::size_t max_repeated_inputs = 32;
/// Of one of those. The next input can repeat them all in a byte, so they must be few.
inline constexpr std::size_t max_repeated_values = 16;
/// Of Prediction::owned. A larger one travels only on the connection.
inline constexpr std::size_t max_datagram_state_bytes = 900;
inline constexpr std::size_t max_movers = 64;
inline constexpr std::size_t min_lane_key_bytes = 16;
/// Of an identity too.
inline constexpr std::size_t max_lane_key_bytes = 64;

/// The pre-shared key of DTLS for one connection's lane.
struct DatagramOffer {
  std::string identity{};
  std::string key{};

  bool operator==(const DatagramOffer&) const = default;
};

Frame encode(const DatagramOffer& message);

struct ClientDatagram {
  /// The highest sequence number of the server's datagrams that have come, and how many have.
  std::uint64_t newest = 0;
  std::uint64_t received = 0;
  /// With consecutive sequence numbers, at most `max_repeated_values` each, and no data.
  std::vector<Input> inputs{};

  bool operator==(const ClientDatagram&) const = default;
};

/// An entity's pose, in the words of the schema. A field that it lacks is 0.
struct Mover {
  // Places in `words`.
  static constexpr std::size_t position = 0;
  static constexpr std::size_t rotation = 3;
  static constexpr std::size_t parent = 7;
  static constexpr std::size_t teleport = 8;
  static constexpr std::size_t word_count = 9;

  using Fields = std::array<std::optional<FieldIndex>, word_count>;
  /// Where a schema has each word.
  static Fields fields_in(const Schema& schema);

  std::uint64_t id = 0;
  std::array<Word, word_count> words{};

  bool operator==(const Mover&) const = default;
};

struct ServerDatagram {
  /// It counts the connection's datagrams, from 1.
  std::uint64_t sequence = 0;
  /// The sequence number of the last input that has come, on either lane.
  std::uint64_t inputs_taken = 0;
  /// Of a snapshot, and of the movers. It is 0 if there is no new one.
  std::uint64_t tick = 0;
  /// The client's fastest stream is due at this many ticks before that.
  std::uint64_t lag = 0;
  /// It has no scenery.
  std::optional<Prediction> state{};
  /// They come last, so that `append` can add more to an encoded datagram.
  std::vector<Mover> movers{};

  bool operator==(const ServerDatagram&) const = default;
};

/// Leaves out the oldest inputs, as far as it must to fit.
std::vector<std::byte> encode_datagram(const ClientDatagram& message);
/// Leaves out a state that is too large. The caller sees to it that the movers fit.
std::vector<std::byte> encode_datagram(const ServerDatagram& message);
void append(const Mover& mover, std::vector<std::byte>& bytes);

// These throw ProtocolError.
ClientDatagram decode_client_datagram(Bytes bytes);
ServerDatagram decode_server_datagram(Bytes bytes);

}  // namespace orrery::protocol
