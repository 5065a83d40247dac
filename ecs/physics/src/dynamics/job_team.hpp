// Keeps a pool's threads at hand through hundreds of short parallel loops. Calling them to each
// loop would cost a fifth of what the loop does.
//
// The leader never waits for a thread to come, only for pieces that have been taken. It takes
// pieces from the front and the others from the back, so each keeps meeting the same data.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <thread>

#include <orrery/ecs/job_pool.hpp>

namespace orrery::physics::detail {

class JobTeam {
 public:
  /// Calls `work` once, on one of the pool's threads. With `helped`, the others stand by meanwhile.
  template <class Work>
  void lead(JobPool& pool, bool helped, const Work& work) {
    size_ = helped ? pool.threads() : 1;
    dismissed_ = false;
    pool.parallel_for(size_, [&](std::size_t index, unsigned /*lane*/) {
      if (index == 0) {
        const Dismissal at_the_end{&dismissed_};
        work();
      } else {
        wait_until([this] { return dismissed_.load(std::memory_order_relaxed); }, false);
      }
    });
  }

  /// For the leader. It cuts `items` into pieces of at least `least`, and calls `job(piece)` for
  /// each. A job must not throw.
  template <class Job>
  void share(std::size_t items, std::size_t least, const Job& job) {
    pieces_ = size_ > 1 ? std::min<std::size_t>(items / least, 4 * size_) : 1;
    if (pieces_ <= 1) {
      job(Piece{0, 1});
      return;
    }
    job_ = &job;
    invoke_ = [](const void* erased, Piece piece) { (*static_cast<const Job*>(erased))(piece); };
    unfinished_.store(pieces_, std::memory_order_relaxed);
    untaken_.store(std::uint64_t{pieces_} << 32, std::memory_order_release);
    wait_until([this] { return unfinished_.load(std::memory_order_acquire) == 0; }, true);
  }

  struct Piece {
    std::size_t number;
    std::size_t of;

    // Where its share of a range begins and ends.
    [[nodiscard]] std::size_t begin(std::size_t first, std::size_t last) const {
      return first + ((last - first) * number / of);
    }
    [[nodiscard]] std::size_t end(std::size_t first, std::size_t last) const {
      return Piece{number + 1, of}.begin(first, last);
    }
  };

 private:
  struct Dismissal {
    std::atomic<bool>* flag;
    ~Dismissal() { *flag = true; }
  };

  template <class Condition>
  void wait_until(const Condition& done, bool leading) {
    for (unsigned idle = 0; !done(); ++idle) {
      if (take_piece(leading)) {
        idle = 0;
      } else if (idle > 20'000) {
        // The thread that it waits for may have no core.
        std::this_thread::yield();
      }
    }
  }

  bool take_piece(bool leading) {
    std::uint64_t range = untaken_.load(std::memory_order_relaxed);
    const std::uint64_t front = range & 0xffffffff;
    const std::uint64_t back = range >> 32;
    if (front == back ||
        !untaken_.compare_exchange_strong(range, leading ? range + 1 : (back - 1) << 32 | front,
                                          std::memory_order_acquire)) {
      return false;
    }
    invoke_(job_, {leading ? front : back - 1, pieces_});
    unfinished_.fetch_sub(1, std::memory_order_release);
    return true;
  }

  /// The first piece that nobody has taken, and in the upper half, the end of those.
  alignas(64) std::atomic<std::uint64_t> untaken_{0};
  std::atomic<std::size_t> unfinished_{0};
  std::atomic<bool> dismissed_{false};
  // The leader sets these while no piece is out.
  const void* job_ = nullptr;
  void (*invoke_)(const void*, Piece) = nullptr;
  std::size_t pieces_ = 0;
  std::size_t size_ = 1;
};

}  // namespace orrery::physics::detail
