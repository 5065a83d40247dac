#include "slow_relay.hpp"

#include <deque>
#include <thread>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>

#include <orrery/ecs/random.hpp>

namespace orrery::bench {

class SlowRelay::Pump {
 public:
  Pump(std::uint16_t server_port, std::chrono::microseconds delay, std::chrono::microseconds jitter)
      : delay_(delay), jitter_(jitter) {
    server_.connect({asio::ip::address_v4::loopback(), server_port});
    acceptor.async_accept(client_, [this](std::error_code error) {
      for (Way* way : {&up_, &down_}) {
        if (!error) {
          way->to->set_option(asio::ip::tcp::no_delay(true));
          read(*way);
        }
      }
    });
    thread_ = std::jthread([this] { io.run(); });
  }

  asio::io_context io;
  asio::ip::tcp::acceptor acceptor{io, {asio::ip::address_v4::loopback(), 0}};

 private:
  struct Way {
    asio::ip::tcp::socket* from;
    asio::ip::tcp::socket* to;
    asio::steady_timer timer;
    std::array<char, 65536> buffer{};
    std::deque<std::pair<asio::steady_timer::time_point, std::string>> waiting{};
  };

  void read(Way& way) {
    way.from->async_read_some(
        asio::buffer(way.buffer), [this, &way](std::error_code error, std::size_t size) {
          if (error) {
            return;
          }
          const std::chrono::microseconds extra(
              random_.below(static_cast<std::uint32_t>(jitter_.count()) + 1));
          way.waiting.emplace_back(std::chrono::steady_clock::now() + delay_ + extra,
                                   std::string(way.buffer.data(), size));
          if (way.waiting.size() == 1) {
            write_when_due(way);
          }
          read(way);
        });
  }

  static void write_when_due(Way& way) {
    way.timer.expires_at(way.waiting.front().first);
    way.timer.async_wait([&way](std::error_code error) {
      asio::write(*way.to, asio::buffer(way.waiting.front().second), error);
      way.waiting.pop_front();
      if (!error && !way.waiting.empty()) {
        write_when_due(way);
      }
    });
  }

  std::chrono::microseconds delay_;
  std::chrono::microseconds jitter_;
  Random random_{1};
  asio::ip::tcp::socket client_{io};
  asio::ip::tcp::socket server_{io};
  Way up_{&client_, &server_, asio::steady_timer(io)};
  Way down_{&server_, &client_, asio::steady_timer(io)};
  /// Last, so that it ends first.
  std::jthread thread_;
};

SlowRelay::SlowRelay(std::uint16_t server_port, std::chrono::milliseconds round_trip,
                     std::chrono::milliseconds jitter)
    : pump_(std::make_unique<Pump>(server_port, round_trip / 2, jitter / 2)) {}

SlowRelay::~SlowRelay() { pump_->io.stop(); }

std::uint16_t SlowRelay::port() const { return pump_->acceptor.local_endpoint().port(); }

}  // namespace orrery::bench
