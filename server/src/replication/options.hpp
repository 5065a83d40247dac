// The operator's settings for replication.
#pragma once

#include <cstddef>
#include <limits>

#include <orrery/protocol/frame.hpp>

namespace orrery::server {

struct ReplicationOptions {
  /// Metres.
  double cell_size = 16;
  /// The longest side of a view that a client asks for, in metres.
  double max_view = std::numeric_limits<double>::infinity();
  /// About how many entities one snapshot may put into keyframes.
  std::size_t keyframe_entities = 32'000;
  /// About how many streams one snapshot may list for views that have moved or gained cells.
  std::size_t listed_streams = 20'000;
  /// Sparse tiles are sent whole only in a world that has at least this many regions.
  std::size_t regions_before_merging = 1024;
  /// A client whose view needs a larger block is sent away.
  std::size_t max_block_bytes = protocol::max_server_payload;
};

}  // namespace orrery::server
