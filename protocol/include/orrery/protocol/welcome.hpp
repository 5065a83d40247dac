// What a server says of itself and its world when a client connects.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <orrery/protocol/schema.hpp>
#include <orrery/protocol/struct.hpp>

namespace orrery::protocol {

/// The versions of the protocol that this build speaks.
inline constexpr std::uint16_t oldest_version = 1;
inline constexpr std::uint16_t newest_version = 1;

/// Metres.
struct Extent {
  double min_x = 0;
  double min_z = 0;
  double max_x = 0;
  double max_z = 0;

  bool operator==(const Extent&) const = default;
};

struct Welcome {
  /// A file that the scene marks as public, which a client can fetch by its hash.
  struct Asset {
    std::string name{};
    /// 64 hexadecimal digits, in lower case.
    std::string sha256{};
    std::uint64_t size = 0;
    /// Only if the world has several files of this name: the sub-scene that declares this one.
    std::string sub_scene{};

    bool operator==(const Asset&) const = default;
  };

  std::uint16_t version = newest_version;
  /// It changes when the world restarts.
  std::uint64_t epoch = 0;
  std::string application{};
  std::string application_version{};
  std::string scene{};
  std::uint32_t tick_rate = 0;
  std::uint32_t ticks_per_snapshot = 0;
  Schema schema{};
  std::uint64_t capabilities = 0;
  /// The longest side that a view may have, in metres.
  double max_view = std::numeric_limits<double>::infinity();
  /// About where the entities are that everyone may see.
  Extent extent{};
  /// What players and services may send, and the events.
  std::vector<StructSchema> structs{};
  /// The server keeps a journal, so snapshots have a `durable_tick`.
  bool durable = false;
  std::vector<Asset> assets{};
  /// The name of the world's predictor. It is empty if the world has no predicted systems.
  std::string predictor{};
  /// What that predictor starts from, for a client that has one.
  std::string prediction{};

  bool operator==(const Welcome&) const = default;
};

}  // namespace orrery::protocol
