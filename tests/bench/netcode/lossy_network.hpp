// Two network namespaces of its own, with a link between them that delays and drops IP packets. So
// TCP pays for each loss as it would on a real link. The machine's own network is not touched.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <system_error>

namespace orrery::bench {

class LossyNetwork {
 public:
  enum class Side : std::uint8_t { server, client };

  static constexpr const char* server_address = "10.0.0.1";

  /// Each way takes half the round trip and up to half the jitter more, keeps packets in order, and
  /// drops that share of them. Throws std::system_error if it may not make namespaces.
  LossyNetwork(std::chrono::milliseconds round_trip, std::chrono::milliseconds jitter, float loss);
  LossyNetwork(const LossyNetwork&) = delete;
  LossyNetwork& operator=(const LossyNetwork&) = delete;
  ~LossyNetwork();

  /// Moves the calling thread there for good, with the sockets and programs that it makes.
  void enter(Side side) const;

 private:
  class Relay;
  std::unique_ptr<Relay> relay_;
};

}  // namespace orrery::bench
