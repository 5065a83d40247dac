// Estimates how the bytes that clients are sent divide among the components. While an admin asks,
// the I/O threads read some of the blocks that they send. The more a thread has read, the more
// blocks it skips, so even a gigabyte costs it only a few megabytes of reading.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <random>
#include <span>
#include <vector>

#include "replication/feed.hpp"

namespace orrery::server {

class TrafficSampler {
 public:
  /// A thread skips no block until it has read this much.
  static constexpr std::size_t exact_bytes = std::size_t{64} << 10;

  // The tick thread.

  void start(std::size_t components);
  /// Gives the bytes since `start`, by position in the schema.
  std::vector<double> stop();

  /// An I/O thread: these whole frames are about to go to one client.
  void add(unsigned thread, std::span<const protocol::Bytes> blocks,
           const protocol::Schema& schema) {
    if (const std::uint64_t round = round_.load(std::memory_order_relaxed); round != 0)
        [[unlikely]] {
      sample(lanes_[thread], round, blocks, schema);
    }
  }

 private:
  /// One I/O thread's own.
  struct Lane {
    std::uint64_t round = 0;
    std::size_t bytes_read = 0;
    std::size_t to_skip = 0;
    /// How many blocks the next one that is read stands for.
    std::size_t stride = 1;
    /// A fixed stride could keep meeting the same stream.
    std::minstd_rand random{std::random_device{}()};
  };

  struct Tally {
    std::uint64_t bytes = 0;
    /// These two count each block that was read as often as its stride says.
    double sampled_bytes = 0;
    std::vector<double> components{};
  };

  void sample(Lane& lane, std::uint64_t round, std::span<const protocol::Bytes> blocks,
              const protocol::Schema& schema);

  /// Each measurement has a number of its own, and 0 is none.
  std::atomic<std::uint64_t> round_{0};
  std::uint64_t rounds_ = 0;
  std::array<Lane, max_io_threads> lanes_{};
  std::mutex mutex_;
  Tally tally_;
};

}  // namespace orrery::server
