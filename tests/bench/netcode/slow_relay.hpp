// Passes one TCP connection on to a port of the loopback address, late. Bytes stay in order.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>

namespace orrery::bench {

class SlowRelay {
 public:
  /// Each way takes half the round trip, and up to half the jitter more.
  SlowRelay(std::uint16_t server_port, std::chrono::milliseconds round_trip,
            std::chrono::milliseconds jitter);
  SlowRelay(const SlowRelay&) = delete;
  SlowRelay& operator=(const SlowRelay&) = delete;
  ~SlowRelay();

  [[nodiscard]] std::uint16_t port() const;

 private:
  class Pump;
  std::unique_ptr<Pump> pump_;
};

}  // namespace orrery::bench
