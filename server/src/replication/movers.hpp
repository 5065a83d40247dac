// The poses that go into datagrams. They are encoded once for a stream, from the state that its
// blocks are made of, so a client can be given only poses that its blocks would give it too.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include <orrery/protocol/datagrams.hpp>
#include <orrery/protocol/stream_state.hpp>

#include "replication/cell.hpp"

namespace orrery::server {

/// Metres. Both are finite.
struct GroundPoint {
  float x = 0;
  float z = 0;

  static GroundPoint nearest_to(double x, double z);

  bool operator==(const GroundPoint&) const = default;
};

/// Those of one stream in one snapshot. Once it is posted, nothing in it changes.
struct EncodedMovers {
  struct Entry {
    std::uint64_t id;
    GroundPoint place;
    /// In `bytes`.
    std::uint32_t offset;
    std::uint32_t size;
  };

  std::vector<Entry> entries;
  std::vector<std::byte> bytes;
  /// Around the entries' places.
  Bounds bounds{INFINITY, INFINITY, -INFINITY, -INFINITY};
};

/// Those of one snapshot, sorted by the ids that their streams have on the wire.
using MoversByStream = std::vector<std::pair<std::uint64_t, std::shared_ptr<const EncodedMovers>>>;

/// Follows one stream. An entity is a mover from a change of its pose until it has rested a while.
class MoverEncoder {
 public:
  /// In turns of the stream. Where a mover came to rest must outlast a few lost datagrams.
  static constexpr std::uint8_t turns_to_rest = 8;

  /// It takes all that is in the stream now to be at rest.
  explicit MoverEncoder(const protocol::StreamState& state);

  /// Call it at each turn in which the stream has changed, or `has_movers`. A child's position says
  /// nothing of where it is, so it counts as being in the middle of the region, if that has one.
  /// It gives null if there are no movers.
  std::shared_ptr<const EncodedMovers> encode(const protocol::StreamState& state,
                                              std::optional<GroundPoint> middle);
  [[nodiscard]] bool has_movers() const { return has_movers_; }

 private:
  struct Known {
    protocol::Mover mover{};
    std::uint8_t turns_left = 0;
  };

  /// Its id is 0 if the slot has nothing with a position.
  [[nodiscard]] protocol::Mover read(const protocol::StreamState& state, protocol::Slot slot) const;
  [[nodiscard]] GroundPoint place_of(const protocol::Mover& mover,
                                     const protocol::Schema& schema) const;

  protocol::Mover::Fields fields_;
  /// By slot.
  std::vector<Known> known_;
  bool has_movers_ = false;
};

}  // namespace orrery::server
