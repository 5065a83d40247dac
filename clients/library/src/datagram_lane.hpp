// The client's end of one connection's datagram lane, with no socket: packets and the time go in,
// and packets come out. It shakes hands, and does so again whenever the server has gone quiet.
#pragma once

#include <chrono>
#include <optional>

#include <orrery/protocol/dtls.hpp>

#include "recent_inputs.hpp"
#include "server_clock.hpp"

namespace orrery::client {

class DatagramLane {
 public:
  /// After this long with no datagram, the port is blocked, or the way to it has changed.
  static constexpr std::chrono::milliseconds patience{1500};
  /// With no new input it sends this often.
  static constexpr std::chrono::milliseconds heartbeat{100};
  /// Before a flight of the handshake is sent again. Each further wait is twice as long.
  static constexpr std::chrono::milliseconds first_wait{250};
  /// Of one flight, after which the handshake starts afresh.
  static constexpr unsigned max_tries = 4;

  explicit DatagramLane(protocol::DatagramOffer offer) : offer_(std::move(offer)) {}

  /// Nothing for a packet that is of the handshake, forged, damaged, repeated or overtaken.
  std::optional<protocol::ServerDatagram> receive(protocol::Bytes packet, Clock::time_point now);
  /// What is to be sent now, if anything. Call it after `receive`, after each input, and several
  /// times for each heartbeat.
  protocol::Packet take_output(Clock::time_point now);

  [[nodiscard]] RecentInputs& inputs() { return inputs_; }
  /// Datagrams are arriving.
  [[nodiscard]] bool in_use() const { return in_use_; }
  /// How many it has begun. Each should have a new port, which no router has an old opinion of.
  [[nodiscard]] std::uint64_t handshakes() const { return handshakes_; }

 private:
  [[nodiscard]] bool must_start_afresh(const protocol::DtlsStream& stream,
                                       Clock::time_point now) const;

  protocol::DatagramOffer offer_;
  std::optional<protocol::DtlsStream> stream_;
  std::uint64_t handshakes_ = 0;
  /// How often the current flight has been sent.
  unsigned tries_ = 0;
  Clock::time_point due_at_;
  Clock::time_point heard_at_;
  bool in_use_ = false;

  RecentInputs inputs_;
  std::uint64_t inputs_sent_ = 0;
  // As in ClientDatagram.
  std::uint64_t newest_ = 0;
  std::uint64_t received_ = 0;
};

}  // namespace orrery::client
