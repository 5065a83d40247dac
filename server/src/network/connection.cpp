#include "network/connection.hpp"

#include <algorithm>

#include <netinet/tcp.h>

namespace orrery::server {
namespace {

// Bytes that wait in the kernel cannot be skipped when a newer snapshot comes, so it gets few.
constexpr int unsent_low_water = 32 << 10;
// Asio gathers no more than this in one write.
constexpr std::size_t frames_per_write = 64;
// After this many writes the other connections get a turn.
constexpr int writes_per_turn = 16;

}  // namespace

Connection::Connection(asio::ip::tcp::socket socket) : socket_(std::move(socket)) {
  std::error_code gone;
  peer_ = socket_.remote_endpoint(gone);
}

void Connection::identify(const asio::ip::tcp::endpoint& peer, std::shared_ptr<void> hold) {
  peer_ = peer;
  hold_ = std::move(hold);
}

void Connection::start(std::unique_ptr<ConnectionHandler> handler) {
  handler_ = std::move(handler);
  std::error_code error;
  socket_.set_option(asio::ip::tcp::no_delay(true), error);
  setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_low_water,
             sizeof unsent_low_water);
  socket_.non_blocking(true, error);
  if (error) {
    close();
    return;
  }
  flush();
}

void Connection::read() {
  if (closed() || reading_ || peer_finished_ || !handler_->wants_input()) {
    return;
  }
  reading_ = true;
  socket_.async_read_some(asio::buffer(input_),
                          [self = shared_from_this()](std::error_code error, std::size_t size) {
                            self->on_read(error, size);
                          });
}

void Connection::on_read(const std::error_code& error, std::size_t size) {
  reading_ = false;
  if (closed()) {
    return;
  }
  if (error == asio::error::eof) {
    peer_finished_ = true;
    handler_->receive_end(Clock::now());
  } else if (error) {
    close();
  } else {
    handler_->receive(std::span(input_).first(size), Clock::now());
    while (auto successor = handler_->successor()) {
      handler_ = std::move(successor);
    }
  }
  flush();
}

void Connection::flush() {
  read();
  if (closed() || awaiting_writable_) {
    return;
  }
  const TimePoint now = Clock::now();
  for (int turn = 0; turn < writes_per_turn; ++turn) {
    const std::span<const protocol::Bytes> output = handler_->output(now);
    if (output.empty()) {
      finish_writing();
      return;
    }
    std::array<asio::const_buffer, frames_per_write> buffers;
    const std::size_t count = std::min(output.size(), buffers.size());
    std::ranges::transform(output.first(count), buffers.begin(), [](protocol::Bytes bytes) {
      return asio::const_buffer(bytes.data(), bytes.size());
    });
    std::error_code error;
    const std::size_t size = socket_.write_some(std::span(buffers).first(count), error);
    if (error == asio::error::would_block) {
      break;
    }
    if (error) {
      close();
      return;
    }
    handler_->sent(size, now);
  }
  await_writable();
}

void Connection::await_writable() {
  awaiting_writable_ = true;
  socket_.async_wait(asio::socket_base::wait_write,
                     [self = shared_from_this()](std::error_code /*error*/) {
                       self->awaiting_writable_ = false;
                       self->flush();
                     });
}

// Closing with unread input would reset the connection, and the peer could lose the last words.
// So only the sending side closes here, and reading goes on until the peer's end or the deadline.
void Connection::finish_writing() {
  if (peer_finished_) {
    close();
  } else if (handler_->ending()) {
    std::error_code ignored;
    socket_.shutdown(asio::socket_base::shutdown_send, ignored);
  }
}

void Connection::check_deadlines(TimePoint now) {
  if (!closed() && !handler_->check_deadlines(now)) {
    close();
  }
  flush();
}

void Connection::shut_down(TimePoint now) {
  if (!closed()) {
    handler_->shut_down(now);
    flush();
  }
}

void Connection::close() {
  if (const std::string complaint = handler_->complaint(); !complaint.empty()) {
    complaint_ = to_string(peer_) + ": " + complaint;
  }
  handler_.reset();
  hold_.reset();
  std::error_code ignored;
  socket_.close(ignored);
}

std::string to_string(const asio::ip::tcp::endpoint& endpoint) {
  const std::string host = endpoint.address().to_string();
  return (endpoint.address().is_v6() ? "[" + host + "]" : host) + ":" +
         std::to_string(endpoint.port());
}

}  // namespace orrery::server
