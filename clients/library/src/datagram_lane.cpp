#include "datagram_lane.hpp"

#include <orrery/protocol/error.hpp>

namespace orrery::client {

std::optional<protocol::ServerDatagram> DatagramLane::receive(protocol::Bytes packet,
                                                              Clock::time_point now) {
  if (!stream_) {
    return std::nullopt;
  }
  if (!stream_->established()) {
    if (protocol::kind_of(packet) == protocol::PacketKind::handshake &&
        (stream_->shake_hands(packet) || stream_->established())) {
      tries_ = 0;
      due_at_ = heard_at_ = now;
    }
    return std::nullopt;
  }
  const std::optional<std::vector<std::byte>> bytes = stream_->open(packet);
  if (!bytes) {
    return std::nullopt;
  }
  protocol::ServerDatagram datagram;
  try {
    datagram = protocol::decode_server_datagram(*bytes);
  } catch (const protocol::ProtocolError&) {
    // Nothing depends on the lane, so nonsense on it need not end the game.
    return std::nullopt;
  }
  ++received_;
  if (datagram.sequence <= newest_) {
    return std::nullopt;
  }
  newest_ = datagram.sequence;
  heard_at_ = now;
  in_use_ = true;
  inputs_.forget_through(datagram.inputs_taken);
  return datagram;
}

bool DatagramLane::must_start_afresh(const protocol::DtlsStream& stream,
                                     Clock::time_point now) const {
  if (stream.established()) {
    return now - heard_at_ >= patience;
  }
  return now >= due_at_ && (tries_ == max_tries || stream.failed());
}

protocol::Packet DatagramLane::take_output(Clock::time_point now) {
  if (!stream_ || must_start_afresh(*stream_, now)) {
    stream_.emplace(offer_);
    ++handshakes_;
    tries_ = 0;
    due_at_ = now;
    in_use_ = false;
  }
  if (!stream_->established()) {
    if (now < due_at_) {
      return {};
    }
    due_at_ = now + (first_wait * (1U << tries_++));
    return {stream_->flight().begin(), stream_->flight().end()};
  }
  if (now < due_at_ && inputs_sent_ == inputs_.last()) {
    return {};
  }
  due_at_ = now + heartbeat;
  inputs_sent_ = inputs_.last();
  return stream_->seal(protocol::encode_datagram(
      protocol::ClientDatagram{newest_, received_, inputs_.unacknowledged()}));
}

}  // namespace orrery::client
