#include "datagram_socket.hpp"

namespace orrery::client {
namespace {

// A packet met a closed port, which Windows calls a reset; or ran out of hops, or was too long,
// which only Windows reports.
bool concerns_one_packet(std::error_code error) {
  return error == asio::error::connection_refused || error == asio::error::connection_reset ||
         error == asio::error::network_reset || error == asio::error::message_size;
}

}  // namespace

void DatagramSocket::aim_at(const asio::ip::tcp::endpoint& server, Link* link) {
  server_ = {server.address(), server.port()};
  link_ = link;
}

void DatagramSocket::write() {
  const protocol::Packet packet = session_->take_packet(Clock::now());
  if (packet.empty()) {
    return;
  }
  if (handshake_ != session_->datagram_handshakes()) {
    reopen();
  }
  pass(Link::Way::out, packet, while_open([this](protocol::Bytes bytes) {
         std::error_code lost;
         socket_.send(asio::buffer(bytes.data(), bytes.size()), 0, lost);
       }));
}

void DatagramSocket::close() {
  ++generation_;
  handshake_ = 0;
  std::error_code ignored;
  socket_.close(ignored);
  timer_.cancel();
}

void DatagramSocket::reopen() {
  close();
  handshake_ = session_->datagram_handshakes();
  std::error_code error;
  socket_.connect(server_, error);
  if (!error) {
    socket_.non_blocking(true, error);
  }
  if (error) {
    socket_.close(error);
  } else {
    read();
  }
  keep_time();
}

void DatagramSocket::read() {
  socket_.async_receive(
      asio::buffer(input_), while_open([this](std::error_code error, std::size_t size) {
        // The game's handlers may close the socket, or poll, so the next read begins before them.
        const protocol::Packet packet(input_.begin(), input_.begin() + (error ? 0 : size));
        if (!error || concerns_one_packet(error)) {
          read();
        }
        pass(Link::Way::in, packet, while_open([this](protocol::Bytes bytes) {
               session_->receive_packet(bytes, Clock::now());
               write();
             }));
      }));
}

void DatagramSocket::keep_time() {
  timer_.expires_after(DatagramLane::heartbeat / 2);
  timer_.async_wait(while_open([this](std::error_code /*cancelled*/) {
    keep_time();
    write();
  }));
}

void DatagramSocket::pass(Link::Way way, protocol::Bytes packet, const Link::Deliver& deliver) {
  link_ != nullptr ? link_->pass_packet(way, packet, deliver) : deliver(packet);
}

}  // namespace orrery::client
