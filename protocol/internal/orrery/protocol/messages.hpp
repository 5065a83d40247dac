// The protocol's messages as plain values, with their encoding and verified decoding.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <orrery/protocol/assets.hpp>
#include <orrery/protocol/block.hpp>
#include <orrery/protocol/datagrams.hpp>
#include <orrery/protocol/error.hpp>
#include <orrery/protocol/frame.hpp>
#include <orrery/protocol/matches.hpp>
#include <orrery/protocol/play.hpp>
#include <orrery/protocol/prediction.hpp>
#include <orrery/protocol/view.hpp>
#include <orrery/protocol/welcome.hpp>

namespace orrery::protocol {

/// Bits for what is optional within a version. Those that both sides name are in force.
namespace capability {
inline constexpr std::uint64_t packed = 1;
/// It counts only together with `packed`.
inline constexpr std::uint64_t compact = 2;
/// A server has it only for a world with public assets.
inline constexpr std::uint64_t assets = 4;
/// Snapshots say more about time.
inline constexpr std::uint64_t timing = 8;
/// A server has it only for a world with predicted systems.
inline constexpr std::uint64_t prediction = 16;
/// The client can wait in a queue, and follows when it is sent to another world.
inline constexpr std::uint64_t matches = 32;
/// A server has it only if it listens for UDP.
inline constexpr std::uint64_t datagrams = 64;
inline constexpr std::uint64_t all =
    packed | compact | assets | timing | prediction | matches | datagrams;
}  // namespace capability

inline constexpr std::size_t max_resync_streams = 1024;
/// How many of a client's streams may be known to keep up with their tiers.
inline constexpr std::size_t max_timed_streams = 1024;
inline constexpr std::size_t max_missed_deaths = std::size_t{1} << 17;
inline constexpr std::size_t max_token_bytes = 4096;

struct Hello {
  std::uint16_t min_version = oldest_version;
  std::uint16_t max_version = newest_version;
  /// The client program's name, for the server's log.
  std::string client{};
  std::uint64_t capabilities = capability::all;
  std::vector<View> views{View{}};
  /// Its credential, if it has one.
  std::string token{};
  /// Empty for the server's first.
  std::string world{};
  /// With `world`, it asks for a seat in that match.
  MatchRequest match{};
  /// For a seat that is reserved in `world`.
  std::string ticket{};

  bool operator==(const Hello&) const = default;
};

/// The newest version that both the client and this build speak.
std::optional<std::uint16_t> agree_version(const Hello& hello);

/// Throws ProtocolError, saying what is wrong.
void check_views(std::span<const View> views);

/// It is also the client's heartbeat.
struct Ping {
  std::uint64_t token = 0;
  /// Bytes read from the connection so far. It shows that a slow client is still reading.
  std::uint64_t received = 0;

  bool operator==(const Ping&) const = default;
};

/// Asks for keyframes.
struct Resync {
  /// None means all.
  std::vector<std::uint64_t> streams{};

  bool operator==(const Resync&) const = default;
};

/// The answer to a snapshot that has `echo`. With tick 0, the answer to the welcome.
struct Ack {
  std::uint64_t tick = 0;

  bool operator==(const Ack&) const = default;
};

/// Replaces all of a client's views.
struct SetViews {
  /// Snapshots repeat it once these views are in force.
  std::uint32_t serial = 0;
  std::vector<View> views{};

  bool operator==(const SetViews&) const = default;
};

struct Goodbye {
  Reason reason = Reason::other;
  std::string detail;
  /// Only with the reason `moved`.
  Destination destination{};

  bool operator==(const Goodbye&) const = default;
};

struct Pong {
  std::uint64_t token = 0;
  /// Simulated time, in nanoseconds since tick 0.
  std::uint64_t clock = 0;

  bool operator==(const Pong&) const = default;
};

/// From now on the stream keeps up with this tier, or with none.
struct StreamTier {
  static constexpr std::uint8_t none = 255;

  std::uint64_t stream = 0;
  std::uint8_t tier = none;

  bool operator==(const StreamTier&) const = default;
};

/// Announces the blocks that follow it. A client applies them all at once.
struct Snapshot {
  std::uint64_t tick = 0;
  std::uint32_t blocks = 0;
  /// Afterwards the client's stalest stream is this many ticks behind.
  std::uint64_t lag = 0;
  /// The client must answer with an Ack once it has applied this.
  bool echo = false;
  std::uint32_t views_serial = 0;
  /// Streams to forget.
  std::vector<std::uint64_t> dropped{};
  /// The tick that was named by the last of the player's inputs that the client's copy of the
  /// player includes.
  std::uint64_t input_tick = 0;
  /// By how many ticks its latest input came early. It is negative if that came late.
  std::int32_t input_lead = 0;
  /// Everything up to this tick will outlast a crash.
  std::uint64_t durable_tick = 0;

  // From here to `tightest_lead`, they come only with the capability `timing`.
  bool paused = false;
  /// Afterwards the client's freshest stream is this many ticks behind.
  std::uint64_t least_lag = 0;
  /// By tier: how many ticks behind the streams are that keep up with it.
  std::array<std::uint64_t, tier_count> tier_lags{};
  std::vector<StreamTier> stream_tiers{};
  /// Of the inputs since the last snapshot, the tick of the one that came least early, or 0.
  std::uint64_t tightest_input = 0;
  std::int32_t tightest_lead = 0;

  /// Entities that were destroyed in deltas that the client has not been sent.
  std::vector<std::uint64_t> missed_deaths{};

  bool operator==(const Snapshot&) const = default;
};

/// A message from a newer peer. Skip it.
struct Unknown {};

using ClientMessage = std::variant<Unknown, Hello, Ping, Resync, Ack, SetViews, Join, Commands,
                                   Input, Leave, FetchAsset>;
using ServerMessage = std::variant<Unknown, Welcome, Goodbye, Pong, Snapshot, Block, Admitted,
                                   Answers, Event, AssetPiece, Prediction, Waiting, DatagramOffer>;

// Free text is cut to `max_text_bytes`. A schema or views that break the rules throw ProtocolError.
Frame encode(const Hello& message);
Frame encode(const Ping& message);
Frame encode(const Resync& message);
Frame encode(const Ack& message);
Frame encode(const SetViews& message);
Frame encode(const Welcome& message);
Frame encode(const Goodbye& message);
Frame encode(const Pong& message);
Frame encode(const Snapshot& message);

// A server sends these two all the time, so it may add them to bytes whose memory it keeps.
void append(const Pong& message, std::vector<std::byte>& bytes);
void append(const Snapshot& message, std::vector<std::byte>& bytes);

/// Such a payload needs no alignment.
inline bool is_compact_block(Bytes payload) {
  // A FlatBuffer starts with an offset, which is even.
  return !payload.empty() && (std::to_integer<unsigned>(payload.front()) & 1U) != 0;
}

// These take a payload from a FrameReader, and throw ProtocolError if it is not valid.
ClientMessage decode_client_message(Bytes payload);
ServerMessage decode_server_message(Bytes payload);

}  // namespace orrery::protocol
