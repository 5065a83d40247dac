// What a server says of itself and its world when a client connects.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <orrery/protocol/detail/binding.hpp>
#include <orrery/protocol/schema.hpp>
#include <orrery/protocol/struct.hpp>

namespace orrery::protocol {

/// The oldest version of the protocol that this build speaks.
inline constexpr std::uint16_t oldest_version = 1;
/// The newest version of the protocol that this build speaks.
inline constexpr std::uint16_t newest_version = 1;

/// A rectangle on the ground.
struct Extent {
  double min_x = 0;  ///< The least x, in metres.
  double min_z = 0;  ///< The least z, in metres.
  double max_x = 0;  ///< The greatest x, in metres.
  double max_z = 0;  ///< The greatest z, in metres.

  /// Compares the four edges exactly.
  bool operator==(const Extent&) const = default;
};

/// The server's half of the handshake, as client::Client::server gives it.
struct Welcome {
  /// A file that the scene marks as public, which a client can fetch by its hash.
  struct Asset {
    /// The asset's name in the scene.
    std::string name{};
    /// The file's hash, as 64 hexadecimal digits in lower case.
    std::string sha256{};
    /// The file's length, in bytes.
    std::uint64_t size = 0;
    /// The sub-scene that declares this file. It is empty unless the world has several files of
    /// this name.
    std::string sub_scene{};

    /// Compares all the members.
    bool operator==(const Asset&) const = default;
  };

  /// The version of the protocol that this connection uses.
  std::uint16_t version = newest_version;
  /// A number that changes when the world restarts.
  std::uint64_t epoch = 0;
  std::string application{};             ///< The server's Application::name.
  std::string application_version{};     ///< The server's Application::version.
  std::string scene{};                   ///< The name of the world's scene.
  std::uint32_t tick_rate = 0;           ///< The world's ticks per second.
  std::uint32_t ticks_per_snapshot = 0;  ///< How many ticks pass between two snapshots.
  Schema schema{};                       ///< The components that the server replicates.
  /// One bit for each optional feature of the protocol that is in use. See docs/protocol.md.
  std::uint64_t capabilities = 0;
  /// The longest side that a view may have, in metres.
  double max_view = std::numeric_limits<double>::infinity();
  /// Roughly where the entities are that everyone may see, which helps to place a camera.
  Extent extent{};
  /// The structs that players and services may send, and the events that they may get.
  std::vector<StructSchema> structs{};
  /// True if the server keeps a journal, so that snapshots have a `durable_tick`.
  bool durable = false;
  /// The world's public assets, for client::Client::fetch_asset.
  std::vector<Asset> assets{};
  /// The name of the world's predictor. It is empty if the world has no predicted systems.
  std::string predictor{};
  /// The bytes that the predictor starts from, for a client that has one.
  std::string prediction{};

  /// Compares all the members.
  bool operator==(const Welcome&) const = default;

  ORRERY_DETAIL_BOUND_MEMBERS(version, epoch, application, application_version, scene, tick_rate,
                              ticks_per_snapshot, schema, capabilities, max_view, extent, structs,
                              durable)
};

}  // namespace orrery::protocol

ORRERY_DETAIL_BINDING(orrery::protocol::Welcome, 13);
