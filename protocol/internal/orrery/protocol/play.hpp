// The messages by which players and services act on a world, and hear back from it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <orrery/protocol/answer.hpp>
#include <orrery/protocol/frame.hpp>
#include <orrery/protocol/struct.hpp>

namespace orrery::protocol {

inline constexpr std::size_t max_structs = 1024;
inline constexpr std::size_t max_batch = 16'384;
/// The longest frame of a service that has been admitted.
inline constexpr std::size_t max_service_payload = std::size_t{4} << 20;
inline constexpr std::size_t max_service_data = std::size_t{1} << 20;
inline constexpr std::size_t max_service_name = 64;
inline constexpr std::size_t max_player_data = std::size_t{4} << 10;
/// A player's commands that have no answer yet.
inline constexpr std::size_t max_unanswered = 64;
/// In ticks.
inline constexpr std::uint64_t max_input_lead = 128;

struct Value {
  /// A position in Welcome::structs.
  std::uint16_t type = 0;
  /// One for each field.
  std::vector<Word> words{};
  std::vector<std::byte> data{};

  bool operator==(const Value&) const = default;
};

/// Throws std::invalid_argument for a struct or a field that is not there, or a value that its
/// field cannot hold.
Value to_value(const Struct& named, Use use, std::span<const StructSchema> structs);

/// Nothing if the value does not fit the structs. An enum is given by name, if it has one.
std::optional<Struct> to_struct(const Value& value, std::span<const StructSchema> structs);

/// With `service` it asks to be that service, with `resume` to be a player again, and otherwise to
/// be a new player.
struct Join {
  std::optional<Value> payload{};
  std::string resume{};
  std::string service{};

  bool operator==(const Join&) const = default;
};

struct Admitted {
  /// The player's entity, or the service's.
  std::uint64_t entity = 0;
  /// A player's secret for its next Join.
  std::string resume{};
  /// The highest sequence number of its commands that has been dealt with.
  std::uint64_t last_command = 0;
  /// How long a player is kept after its connection is lost.
  std::uint32_t grace_ms = 0;

  bool operator==(const Admitted&) const = default;
};

struct Commands {
  /// The sequence number of the first. The others count on from it.
  std::uint64_t first = 0;
  std::vector<Value> values{};

  bool operator==(const Commands&) const = default;
};

struct Answers {
  std::vector<Answer> answers{};

  bool operator==(const Answers&) const = default;
};

struct Input {
  /// The tick that it is meant for, and the one that the player was seeing.
  std::uint64_t tick = 0;
  std::uint64_t seen = 0;
  /// An input struct that is left out has its defaults.
  std::vector<Value> values{};
  /// How far past `seen` the player was drawing, in 256ths of a tick.
  std::uint8_t seen_fraction = 0;
  /// It is for exactly this tick, even if the world is paused meanwhile.
  bool pinned = false;
  /// With a datagram lane it counts the connection's inputs, from 1, and otherwise it is 0.
  std::uint64_t sequence = 0;

  bool operator==(const Input&) const = default;
};

/// The player goes for good, with no grace period.
struct Leave {
  bool operator==(const Leave&) const = default;
};

struct Event {
  std::uint64_t tick = 0;
  Value value{};

  bool operator==(const Event&) const = default;
};

// These throw ProtocolError for a count that is past its limit.
Frame encode(const Join& message);
Frame encode(const Commands& message);
Frame encode(const Input& message);
Frame encode(const Leave& message);
Frame encode(const Admitted& message);
Frame encode(const Answers& message);
Frame encode(const Event& message);

}  // namespace orrery::protocol
