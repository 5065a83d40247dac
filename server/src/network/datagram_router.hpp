// Takes every packet of the UDP port, with no socket. It passes a client's on to its lane, shakes
// hands with newcomers, and spends a bounded amount of time and memory on everybody else.
#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/clock.hpp"
#include "network/datagram_lane.hpp"

namespace orrery::server {

class DatagramRouter {
 public:
  /// From all senders together. More are dropped, and their clients stay on TCP until they retry.
  static constexpr double handshake_packets_per_second = 3000;
  /// Of those who have shown a cookie. One more takes the place of the oldest.
  static constexpr std::size_t max_handshakes = 512;
  static constexpr std::chrono::seconds handshake_timeout{5};
  static constexpr std::chrono::seconds cookie_period{10};

  /// It counts in `refused` the packets that were of no use. That must outlive it.
  DatagramRouter(SendPacket send, std::atomic<std::uint64_t>& refused);

  /// Any thread: a lane with a new key, which is good for as long as the lane is kept.
  std::shared_ptr<DatagramLane> open_lane(std::function<void()> wake);

  // The datagram thread.

  void receive(protocol::Bytes packet, const DatagramPath& path, TimePoint now);
  /// Forgets the handshakes that have taken too long, and the lanes that have gone.
  void sweep(TimePoint now);
  [[nodiscard]] std::size_t handshakes() const { return handshakes_.size(); }

 private:
  struct Handshake {
    DatagramPath path;
    /// The packet that began it, to tell a repeat from a new start.
    protocol::Packet hello;
    protocol::DtlsStream stream;
    TimePoint began_at;
  };

  // These return false if the packet was of no use.
  bool route(protocol::Bytes packet, const DatagramPath& path, TimePoint now);
  bool greet(protocol::Bytes packet, const DatagramPath& path, TimePoint now);
  bool finish(Handshake& handshake, protocol::Bytes packet);

  bool may_shake_hands(TimePoint now);
  void forget_handshake(DatagramPath path);
  /// Null if there is none.
  std::shared_ptr<DatagramLane> lane_of(std::string_view identity);

  SendPacket send_;
  std::atomic<std::uint64_t>* refused_;

  /// It guards only `by_identity_`.
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<DatagramLane>, std::less<>> by_identity_;

  protocol::DtlsListener listener_;
  /// A lane has one path at most.
  std::map<DatagramPath, std::weak_ptr<DatagramLane>> by_path_;
  /// Oldest first.
  std::list<Handshake> handshakes_;
  std::map<DatagramPath, std::list<Handshake>::iterator> handshake_of_;
  double allowance_ = handshake_packets_per_second / 10;
  TimePoint allowance_at_;
};

}  // namespace orrery::server
