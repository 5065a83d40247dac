// A replica as the session has it, which applies snapshots to it.
#pragma once

#include <span>
#include <vector>

#include <orrery/client/replica.hpp>
#include <orrery/protocol/block_reader.hpp>
#include <orrery/protocol/messages.hpp>

namespace orrery::client {

class WritableReplica : public Replica {
 public:
  /// The budget, if there is one, must outlive it.
  explicit WritableReplica(protocol::Schema schema, EntityCallbacks callbacks = {},
                           protocol::MemoryBudget* budget = nullptr);

  /// Forgets everything, reports that it has left, and goes on with this schema. If it throws
  /// ProtocolError, nothing has changed.
  void restart(const protocol::Schema& schema);
  /// Call it after that, if what follows is of another world.
  void change_world();

  /// Returns the streams whose baseline or checksum was wrong, and whose entities are gone until
  /// their next keyframe. If it throws ProtocolError, the replica is left empty.
  std::vector<std::uint64_t> apply(const protocol::Snapshot& snapshot,
                                   std::span<const protocol::Block> blocks,
                                   protocol::BlockReader& reader);
  /// For one that is given no blocks, and only follows the tick.
  void skip(const protocol::Snapshot& snapshot);
  [[nodiscard]] detail::DatagramPoses& datagram_poses();
};

}  // namespace orrery::client
