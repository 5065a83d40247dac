#include "network/connection.hpp"

#include <algorithm>
#include <vector>

#include <netinet/tcp.h>
#include <unistd.h>

namespace orrery::server {
namespace {

// Bytes that wait in the kernel cannot be skipped when a newer snapshot comes, so it gets few.
constexpr int unsent_low_water = 32 << 10;
// After this many writes the other connections get a turn.
constexpr int writes_per_turn = 16;

// Copying small frames together costs less than the kernel takes to gather them.
protocol::Bytes next_write(std::span<const protocol::Bytes> frames) {
  constexpr std::size_t large = std::size_t{16} << 10;
  if (frames.size() == 1 || frames.front().size() >= large) {
    return frames.front();
  }
  thread_local std::vector<std::byte> gathered(4 * large);
  std::size_t size = 0;
  for (; !frames.empty() && size < gathered.size(); frames = frames.subspan(1)) {
    const std::size_t part = std::min(frames.front().size(), gathered.size() - size);
    std::ranges::copy(frames.front().first(part), &gathered[size]);
    size += part;
  }
  return std::span(gathered).first(size);
}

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

std::shared_ptr<Connection> Connection::move_to(asio::io_context& io) {
  std::error_code error;
  const auto protocol = socket_.local_endpoint(error).protocol();
  const int descriptor = socket_.release(error);
  asio::ip::tcp::socket socket(io);
  // If it cannot be moved, the heir's first read fails.
  if (!error) {
    socket.assign(protocol, descriptor, error);
  }
  if (error && descriptor >= 0) {
    ::close(descriptor);
  }
  socket.non_blocking(true, error);
  const auto heir = std::make_shared<Connection>(std::move(socket));
  heir->identify(peer_, std::move(hold_));
  heir->place_ = std::move(place_);
  heir->handler_ = std::move(handler_);
  return heir;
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
  if (place_ && handler_->ending()) {
    place_.reset();
  }
  if (closed() || awaiting_writable_) {
    return;
  }
  if (write_failed_) {
    close_unless_reading();
    return;
  }
  const TimePoint now = Clock::now();
  for (int turn = 0; turn < writes_per_turn; ++turn) {
    const std::span<const protocol::Bytes> output = handler_->output(now);
    if (output.empty()) {
      finish_writing();
      return;
    }
    const protocol::Bytes bytes = next_write(output);
    std::error_code error;
    const std::size_t size = socket_.write_some(asio::buffer(bytes.data(), bytes.size()), error);
    if (error == asio::error::would_block) {
      break;
    }
    if (error) {
      write_failed_ = true;
      close_unless_reading();
      return;
    }
    handler_->sent(size, now);
  }
  await_writable();
}

// A peer that has hung up may have said something first, such as that its player leaves. Reading
// delivers that, and then ends too.
void Connection::close_unless_reading() {
  if (!reading_) {
    close();
  }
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
  place_.reset();
  std::error_code ignored;
  socket_.close(ignored);
}

std::string to_string(const asio::ip::tcp::endpoint& endpoint) {
  const std::string host = endpoint.address().to_string();
  return (endpoint.address().is_v6() ? "[" + host + "]" : host) + ":" +
         std::to_string(endpoint.port());
}

}  // namespace orrery::server
