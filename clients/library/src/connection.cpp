#include "connection.hpp"

#include <asio/connect.hpp>
#include <asio/write.hpp>

#include <orrery/client/client.hpp>

namespace orrery::client {

using asio::ip::tcp;

std::vector<tcp::endpoint> resolve(const Address& address) {
  asio::io_context io;
  std::error_code error;
  const auto results = tcp::resolver(io).resolve(address.host, std::to_string(address.port),
                                                 tcp::resolver::numeric_service, error);
  if (error) {
    throw ConnectionError("cannot find the host " + address.host + ": " + error.message());
  }
  return {results.begin(), results.end()};
}

Connection::Connection(asio::io_context& io, Session session, EndHandler on_end)
    : session_(std::move(session)), on_end_(std::move(on_end)), socket_(io), timer_(io) {}

void Connection::open(const Address& address, const std::vector<tcp::endpoint>& endpoints) {
  server_ = address.to_string();
  asio::async_connect(
      socket_, endpoints, [this](std::error_code error, const tcp::endpoint& /*chosen*/) {
        if (error) {
          end(error == asio::error::connection_refused ? "no server is listening there"
                                                       : error.message());
          return;
        }
        socket_.set_option(tcp::no_delay(true), error);
        read();
        write();
      });
  keep_alive();
}

void Connection::set_views(std::vector<protocol::View> views) {
  session_.set_views(std::move(views));
  write();
}

void Connection::read() {
  socket_.async_read_some(asio::buffer(input_), [this](std::error_code error, std::size_t size) {
    if (error) {
      end(error == asio::error::eof ? "the server closed the connection" : error.message());
      return;
    }
    silence_ = {};
    try {
      session_.receive(std::span(input_).first(size), Clock::now());
    } catch (const protocol::ProtocolError& problem) {
      const bool foreign =
          !session_.welcomed() && (problem.reason() == protocol::Reason::malformed ||
                                   problem.reason() == protocol::Reason::too_large);
      end(foreign ? "it does not speak Orrery's protocol (is that the HTTP port?)"
                  : problem.what());
      return;
    }
    read();
    write();
  });
}

// A failed write ends nothing: the read will say why the connection ended, perhaps in a goodbye.
void Connection::write() {
  if (!output_.empty()) {
    return;
  }
  output_ = session_.take_output();
  if (!output_.empty()) {
    asio::async_write(socket_, asio::buffer(output_),
                      [this](std::error_code error, std::size_t /*size*/) {
                        if (!error) {
                          output_.clear();
                          write();
                        }
                      });
  }
}

// Silence is counted in turns of this timer, so a pause of the client's own is not held against the
// server.
void Connection::keep_alive() {
  constexpr std::chrono::seconds interval{1};
  timer_.expires_after(interval);
  timer_.async_wait([this, interval](std::error_code /*cancelled*/) {
    if (ended_) {
      return;
    }
    silence_ += interval;
    if (silence_ >= patience) {
      end("no answer for " + std::to_string(patience.count()) + " s");
      return;
    }
    if (session_.welcomed()) {
      session_.ping(Clock::now());
      write();
    }
    keep_alive();
  });
}

void Connection::end(const std::string& why) {
  if (std::exchange(ended_, true)) {
    return;
  }
  std::error_code ignored;
  socket_.close(ignored);
  timer_.cancel();
  on_end_((session_.welcomed() ? "disconnected from " : "cannot connect to ") + server_ + ": " +
          why);
}

}  // namespace orrery::client
