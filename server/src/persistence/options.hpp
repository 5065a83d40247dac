// The operator's settings for keeping a world on disk.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace orrery::server {

struct SaveOptions {
  /// Empty if the world is not kept.
  std::string directory{};
  // In simulated time.
  double checkpoint_seconds = 60;
  double hash_seconds = 5;
  std::size_t kept_checkpoints = 30;
  unsigned sync_milliseconds = 50;

  /// Commands are refused while this much is not yet safe. Twice as much may be in memory.
  std::size_t queue_bytes = std::size_t{16} << 20;
  /// A segment that has this many bytes of entries brings the next checkpoint forward.
  std::size_t segment_bytes = std::size_t{256} << 20;
  /// A disk that is this late with a sync counts as stalled.
  std::chrono::milliseconds stall{5000};
  /// The wait before a failed disk is tried again. It doubles, up to 16 times as much.
  std::chrono::milliseconds retry{500};
};

}  // namespace orrery::server
