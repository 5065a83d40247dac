#include "connection.hpp"

#include <algorithm>

#include <asio/connect.hpp>
#include <asio/write.hpp>

#include "system_error.hpp"

namespace orrery::client {

using asio::ip::tcp;

Connection::Connection(asio::io_context& io, Session session, EndHandler on_end, EndHandler on_loss)
    : session_(std::move(session)),
      on_end_(std::move(on_end)),
      on_loss_(std::move(on_loss)),
      lookup_(io),
      socket_(io),
      timer_(io),
      datagrams_(io, session_) {}

void Connection::open(const Address& address, const Endpoints& endpoints) {
  address_ = address;
  endpoints_ = endpoints;
  session_.route().start_at(address);
  if (endpoints_.empty()) {
    connect();
  } else {
    dial();
  }
}

// The old address may be another server's by now, so it is tried only if the name server fails or
// is slow.
void Connection::connect() {
  silence_ = {};
  stage_ = Stage::looking_up;
  keep_alive();
  lookup_.start(address_, [this](const Endpoints& found, const std::string& problem) {
    take_lookup(found, problem);
  });
}

void Connection::take_lookup(const Endpoints& found, const std::string& problem) {
  // A name server may give the same addresses in another order each time.
  const bool moved = !found.empty() && !std::ranges::is_permutation(found, endpoints_);
  if (moved) {
    endpoints_ = found;
  }
  if (stage_ == Stage::looking_up && endpoints_.empty()) {
    lose("cannot find the host: " + problem);
  } else if (stage_ == Stage::looking_up || (stage_ == Stage::dialling && moved)) {
    dial();
  }
}

void Connection::dial() {
  close();
  silence_ = {};
  stage_ = Stage::dialling;
  keep_alive();
  asio::async_connect(
      socket_, endpoints_, while_open([this](std::error_code error, const tcp::endpoint& chosen) {
        if (error) {
          lose(error == asio::error::connection_refused ? "no server is listening there"
                                                        : error_text(error));
          return;
        }
        socket_.set_option(tcp::no_delay(true), error);
        stage_ = Stage::linked;
        if (token_source_) {
          session_.renew_token(token_source_());
        }
        datagrams_.aim_at(chosen, link_);
        output_.clear();
        if (const auto& context = session_.options().tls) {
          tls_.emplace(*context, address_.host);
        }
        read();
        write();
      }));
}

void Connection::set_views(std::vector<protocol::View> views) {
  session_.set_views(std::move(views));
  write();
}

void Connection::suspend() {
  close();
  session_.restart();
}

void Connection::resume() {
  lost_at_ = Clock::now();
  backoff_.reset();
  connect();
}

void Connection::read() {
  socket_.async_read_some(
      asio::buffer(input_),
      while_open([this](std::error_code error, std::size_t size) { arrive(error, size); }));
}

void Connection::arrive(std::error_code error, std::size_t size) {
  const auto deliver = while_open([this, error](protocol::Bytes bytes) {
    if (error) {
      const bool wordless = !tls_ && session_.statistics().bytes_received == 0;
      lose((error == asio::error::eof ? "the server closed the connection" : error_text(error)) +
           (wordless ? " (does it use TLS?)" : ""));
    } else {
      take(bytes);
    }
  });
  const auto read_on = while_open([this, error] {
    if (!error) {
      read();
    }
  });
  if (link_ != nullptr) {
    link_->receive(std::span(input_).first(size), deliver, read_on);
  } else {
    deliver(std::span(input_).first(size));
    read_on();
  }
}

void Connection::take(protocol::Bytes bytes) {
  const std::uint64_t attempt = attempt_;
  silence_ = {};
  try {
    if (tls_) {
      decrypted_.clear();
      tls_->decrypt(bytes, decrypted_);
      bytes = decrypted_;
    }
    session_.receive(bytes, Clock::now());
  } catch (const protocol::ProtocolError& problem) {
    const bool foreign = !session_.welcomed() && (problem.reason() == protocol::Reason::malformed ||
                                                  problem.reason() == protocol::Reason::too_large);
    was_ready_ = was_ready_ || session_.ready();
    // A paused world admits nobody, so the wait since the last reload may have been long.
    if (problem.reason() == protocol::Reason::reloading) {
      lost_at_.reset();
    }
    if (change_course(problem.reason())) {
      return;
    }
    if (may_pass(problem.reason())) {
      lose(problem.what());
    } else {
      refused_ = true;
      end(foreign
              ? "it does not speak Orrery's protocol (is that the HTTP port, or does it use TLS?)"
              : problem.what());
    }
  }
  if (attempt != attempt_) {
    return;
  }
  if (session_.ready() || session_.route().waiting()) {
    was_ready_ = true;
    lost_at_.reset();
  }
  write();
}

std::vector<std::byte> Connection::take_output() {
  if (!tls_) {
    return session_.take_output();
  }
  if (tls_->established() && !tls_->peer_closed()) {
    tls_->encrypt(session_.take_output());
  }
  std::vector<std::byte> output;
  tls_->take(output);
  return output;
}

void Connection::write() {
  if (stage_ != Stage::linked) {
    return;
  }
  datagrams_.write();
  if (link_ == nullptr) {
    write_to_socket();
  } else if (const std::vector<std::byte> output = take_output(); !output.empty()) {
    link_->send(output, while_open([this](protocol::Bytes bytes) {
                  from_link_.insert(from_link_.end(), bytes.begin(), bytes.end());
                  write_to_socket();
                }));
  }
}

// A failed write ends nothing: the read will say why the connection ended, perhaps in a goodbye.
void Connection::write_to_socket() {
  if (!output_.empty()) {
    return;
  }
  output_ = link_ != nullptr ? std::exchange(from_link_, {}) : take_output();
  if (!output_.empty()) {
    asio::async_write(socket_, asio::buffer(output_),
                      while_open([this](std::error_code error, std::size_t /*size*/) {
                        if (!error) {
                          output_.clear();
                          write_to_socket();
                        }
                      }));
  }
}

// Silence is counted in turns of this timer, so a pause of the client's own is not held against the
// server.
void Connection::keep_alive() {
  constexpr std::chrono::seconds interval{1};
  timer_.expires_after(interval);
  timer_.async_wait(while_open([this, interval](std::error_code /*cancelled*/) {
    silence_ += interval;
    if (silence_ >= patience) {
      lose("no answer for " + std::to_string(patience.count()) + " s");
      return;
    }
    if (stage_ == Stage::looking_up && !endpoints_.empty()) {
      dial();
      return;
    }
    session_.ping(Clock::now());
    write();
    keep_alive();
  }));
}

void Connection::close() {
  ++attempt_;
  stage_ = Stage::closed;
  from_link_.clear();
  std::error_code ignored;
  socket_.close(ignored);
  timer_.cancel();
  datagrams_.close();
}

void Connection::lose(const std::string& why) {
  if (change_course(protocol::Reason::other)) {
    return;
  }
  const Clock::time_point now = Clock::now();
  const bool fresh = !lost_at_;
  const Clock::duration left = lost_at_.value_or(now) + session_.retry_for() - now;
  if (ended_ || !(was_ready_ || session_.server_is_reloading() || session_.route().answered()) ||
      left <= Clock::duration::zero()) {
    end(why);
    return;
  }
  close();
  session_.restart();
  if (fresh) {
    lost_at_ = now;
    backoff_.reset();
  }
  timer_.expires_after(std::min<Clock::duration>(backoff_.next(), left));
  timer_.async_wait(while_open([this](std::error_code /*cancelled*/) { connect(); }));
  if (fresh && on_loss_) {
    on_loss_(why);
  }
}

void Connection::end(const std::string& why) {
  if (std::exchange(ended_, true)) {
    return;
  }
  close();
  lookup_.abandon();
  session_.restart();
  on_end_((was_ready_ ? "disconnected from " : "cannot connect to ") + address_.to_string() + ": " +
          why);
}

}  // namespace orrery::client
