// A made-up way for UDP between one client and a server's router. It drops, repeats and delays
// packets by a seed, and they arrive in the order of their delays.
#pragma once

#include <chrono>
#include <map>

#include <orrery/ecs/random.hpp>

#include "network/datagram_router.hpp"
#include "session.hpp"

namespace orrery::test {

class PacketLink {
 public:
  explicit PacketLink(std::uint64_t seed) : random_(seed) {}

  /// Passes on what is due, either way, and takes what the client has to send.
  void run(client::Session& client, server::TimePoint now) {
    now_ = now;
    while (!on_the_way_.empty() && on_the_way_.begin()->first <= now) {
      const Carried carried = std::move(on_the_way_.extract(on_the_way_.begin()).mapped());
      if (carried.upwards) {
        router.receive(carried.packet, carried.path, now);
      } else if (carried.path == path()) {
        client.receive_packet(carried.packet, now);
      }
    }
    const protocol::Packet packet = client.take_packet(now);
    if (handshakes_ != client.datagram_handshakes()) {
      handshakes_ = client.datagram_handshakes();
      change_port();
    }
    if (!packet.empty()) {
      carry(packet, path(), true);
    }
    router.sweep(now);
  }

  /// As a router on the way might, with no word to either side.
  void change_port() { ++port_; }

  // Each way.
  std::chrono::milliseconds delay{75};
  std::chrono::milliseconds jitter{0};
  float loss_up = 0;
  float loss_down = 0;
  float repeats = 0;

  /// Those that were dropped count too.
  std::size_t sent_down = 0;
  std::atomic<std::uint64_t> refused{0};
  server::DatagramRouter router{
      [this](protocol::Bytes packet, const server::DatagramPath& to) { carry(packet, to, false); },
      refused};

 private:
  struct Carried {
    protocol::Packet packet;
    server::DatagramPath path;
    bool upwards;
  };

  [[nodiscard]] server::DatagramPath path() const { return {{std::byte{port_}}}; }

  void carry(protocol::Bytes packet, const server::DatagramPath& own, bool upwards) {
    sent_down += upwards ? 0 : 1;
    if (packet.size() > protocol::max_packet_bytes) {
      throw std::length_error("a packet is too long");
    }
    for (int copies = random_.chance(repeats) ? 2 : 1; copies > 0; --copies) {
      const std::chrono::milliseconds extra(
          random_.below(static_cast<std::uint32_t>(jitter.count()) + 1));
      if (!random_.chance(upwards ? loss_up : loss_down)) {
        on_the_way_.emplace(now_ + delay + extra,
                            Carried{{packet.begin(), packet.end()}, own, upwards});
      }
    }
  }

  Random random_;
  server::TimePoint now_;
  std::multimap<server::TimePoint, Carried> on_the_way_;
  std::uint64_t handshakes_ = 0;
  std::uint8_t port_ = 0;
};

}  // namespace orrery::test
