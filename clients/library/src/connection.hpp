// Moves bytes between a socket and a session, on an io_context that one thread runs.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>

#include <orrery/client/address.hpp>
#include <orrery/protocol/tls_stream.hpp>

#include "backoff.hpp"
#include "datagram_socket.hpp"
#include "host_lookup.hpp"
#include "link.hpp"
#include "session.hpp"

namespace orrery::client {

/// Destroy it only when none of its handlers can run any more.
class Connection {
 public:
  /// It gives up on a server that sends nothing for this long.
  static constexpr std::chrono::seconds patience{15};

  using EndHandler = std::function<void(const std::string& why)>;

  /// `on_loss` hears of each connection that is lost and will be tried again, and `on_end` of the
  /// end.
  Connection(asio::io_context& io, Session session, EndHandler on_end, EndHandler on_loss = {});

  /// Call it before `open`. The link must outlive it.
  void use_link(Link& link) { link_ = &link; }
  /// From now on, each connection asks this for the join token just before it says hello.
  void use_token(std::function<std::string()> source) { token_source_ = std::move(source); }
  /// With no endpoints it looks them up. So it does after each loss.
  void open(const Address& address, const Endpoints& endpoints);

  /// Throws ProtocolError if a view is not valid.
  void set_views(std::vector<protocol::View> views);

  /// Sends what the session has. Call it after giving the session something to send.
  void write();
  /// Cuts the link, as a failing network would.
  void drop() { lose("the link was cut"); }
  /// Cuts the link, and does not connect again until `resume`.
  void suspend();
  void resume();
  void hang_up() { end("the client hung up"); }

  /// It has ended in a way that trying again would not change.
  [[nodiscard]] bool refused() const { return refused_; }

  [[nodiscard]] Session& session() { return session_; }
  [[nodiscard]] const Session& session() const { return session_; }

 private:
  enum class Stage : std::uint8_t { closed, looking_up, dialling, linked };

  /// The handler does nothing once the socket that it was for has been closed.
  template <class Handler>
  auto while_open(Handler handler) {
    return [this, handler, attempt = attempt_](const auto&... results) -> void {
      if (attempt == attempt_) {
        handler(results...);
      }
    };
  }

  void connect();
  void dial();
  /// Connects at once to where the route now leads, if a goodbye or a failure has changed that.
  bool change_course(protocol::Reason reason);
  void take_lookup(const Endpoints& found, const std::string& problem);
  void read();
  void arrive(std::error_code error, std::size_t size);
  void take(protocol::Bytes bytes);
  std::vector<std::byte> take_output();
  void write_to_socket();
  void keep_alive();
  void close();
  void lose(const std::string& why);
  void end(const std::string& why);

  Session session_;
  EndHandler on_end_;
  EndHandler on_loss_;
  Address address_;
  Endpoints endpoints_;
  HostLookup lookup_;
  std::function<std::string()> token_source_;
  asio::ip::tcp::socket socket_;
  asio::steady_timer timer_;
  DatagramSocket datagrams_;
  std::array<std::byte, 32768> input_{};
  /// Empty unless a write is under way.
  std::vector<std::byte> output_;
  std::optional<protocol::TlsStream> tls_;
  std::vector<std::byte> decrypted_;
  Link* link_ = nullptr;
  /// It has passed the link, and waits for the socket.
  std::vector<std::byte> from_link_;
  std::chrono::seconds silence_{0};
  std::uint64_t attempt_ = 0;
  Stage stage_ = Stage::closed;
  bool was_ready_ = false;
  bool ended_ = false;
  bool refused_ = false;
  /// Set from a loss until the session is ready again.
  std::optional<Clock::time_point> lost_at_;
  Backoff backoff_;
};

}  // namespace orrery::client
