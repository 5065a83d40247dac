// A session's use of its datagram lane. The clocks, the poses and the predictor each take whichever
// lane's news is fresher.
#include "datagram_poses.hpp"
#include "session.hpp"

namespace orrery::client {

void Session::handle(const protocol::DatagramOffer& offer, Clock::time_point /*now*/) {
  if (!greeted_ || !options_.udp || datagrams_) {
    throw protocol::ProtocolError("a DatagramOffer came out of turn");
  }
  datagrams_ = std::make_unique<DatagramLane>(offer);
  participant_.repeat_inputs_in(&datagrams_->inputs());
}

void Session::close_datagram_lane() {
  participant_.repeat_inputs_in(nullptr);
  datagrams_.reset();
  statistics_.uses_udp = false;
  datagram_tick_ = 0;
  has_scenery_ = false;
}

protocol::Packet Session::take_packet(Clock::time_point now) {
  if (!datagrams_) {
    return {};
  }
  protocol::Packet packet = datagrams_->take_output(now);
  statistics_.uses_udp = datagrams_->in_use();
  return packet;
}

void Session::receive_packet(protocol::Bytes packet, Clock::time_point now) {
  const std::optional<protocol::ServerDatagram> datagram =
      datagrams_ ? datagrams_->receive(packet, now) : std::nullopt;
  if (!datagram) {
    return;
  }
  statistics_.uses_udp = true;
  ++statistics_.datagrams;
  statistics_.bytes_received += packet.size();
  if (arrival_clock_.started() && static_cast<double>(datagram->tick) > arrival_clock_.newest()) {
    set_clocks({.tick = datagram->tick, .least_lag = datagram->lag}, now);
    datagram_tick_ = datagram->tick;
  }
  replica_->datagram_poses().add(*replica_, datagram->tick, datagram->movers);
  // With no scenery yet, the player would fall through the floor.
  if (datagram->state && predictor_ && has_scenery_ &&
      datagram->state->tick > predictor_->status().confirmed_tick) {
    predictor_->receive(*datagram->state);
    fire_effects();
  }
}

bool Session::is_overtaken(const protocol::Snapshot& snapshot) const {
  // Only a snapshot can say that the world has stopped at a datagram's tick.
  return datagram_tick_ != 0 &&
         (snapshot.tick < datagram_tick_ || (snapshot.tick == datagram_tick_ && !snapshot.paused));
}

}  // namespace orrery::client
