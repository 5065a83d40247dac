// The protocol's messages as plain values, with their encoding and verified decoding.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include <orrery/protocol/block.hpp>
#include <orrery/protocol/error.hpp>
#include <orrery/protocol/frame.hpp>
#include <orrery/protocol/schema.hpp>

namespace orrery::protocol {

inline constexpr std::uint16_t oldest_version = 1;
inline constexpr std::uint16_t newest_version = 1;

struct Hello {
  std::uint16_t min_version = oldest_version;
  std::uint16_t max_version = newest_version;
  /// The client program's name, for the server's log.
  std::string client{};
};

/// The newest version that both the client and this build speak.
std::optional<std::uint16_t> agree_version(const Hello& hello);

struct Ping {
  std::uint64_t token = 0;
};

/// Asks for the whole state again.
struct Resync {};

struct Welcome {
  std::uint16_t version = newest_version;
  /// It changes when the world restarts.
  std::uint64_t epoch = 0;
  std::string application{};
  std::string application_version{};
  std::string scene{};
  std::uint32_t tick_rate = 0;
  std::uint32_t ticks_per_snapshot = 0;
  Schema schema{};

  bool operator==(const Welcome&) const = default;
};

struct Goodbye {
  Reason reason = Reason::other;
  std::string detail;
};

struct Pong {
  std::uint64_t token = 0;
};

/// Announces the blocks that follow it. A client applies them all at once.
struct Snapshot {
  std::uint64_t tick = 0;
  std::uint32_t blocks = 0;
  /// Forget every stream first.
  bool reset = false;
};

/// A message from a newer peer. Skip it.
struct Unknown {};

using ClientMessage = std::variant<Unknown, Hello, Ping, Resync>;
using ServerMessage = std::variant<Unknown, Welcome, Goodbye, Pong, Snapshot, Block>;

// Free text is cut to `max_text_bytes`. A schema past its limits throws ProtocolError.
Frame encode(const Hello& message);
Frame encode(const Ping& message);
Frame encode(const Resync& message);
Frame encode(const Welcome& message);
Frame encode(const Goodbye& message);
Frame encode(const Pong& message);
Frame encode(const Snapshot& message);

// These take a payload from a FrameReader, and throw ProtocolError if it is not valid.
ClientMessage decode_client_message(Bytes payload);
ServerMessage decode_server_message(Bytes payload);

}  // namespace orrery::protocol
