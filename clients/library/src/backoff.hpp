// How long to wait before connecting again. The waits grow, and are random, so that the clients of
// a server that restarts do not all come back at once.
#pragma once

#include <algorithm>
#include <chrono>
#include <random>

namespace orrery::client {

class Backoff {
 public:
  static constexpr std::chrono::milliseconds first{100};
  static constexpr std::chrono::milliseconds longest{3000};

  /// From half of the bound to all of it. The bound then doubles.
  std::chrono::milliseconds next() {
    const auto wait = std::uniform_int_distribution(bound_.count() / 2, bound_.count())(random_);
    bound_ = std::min(2 * bound_, longest);
    return std::chrono::milliseconds(wait);
  }

  void reset() { bound_ = first; }

 private:
  std::minstd_rand random_{std::random_device()()};
  std::chrono::milliseconds bound_ = first;
};

}  // namespace orrery::client
