#include "lossy_network.hpp"

#include <cstring>
#include <deque>
#include <future>
#include <thread>

#include <arpa/inet.h>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/steady_timer.hpp>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>

#include <orrery/ecs/random.hpp>

namespace orrery::bench {
namespace {

using Descriptor = asio::posix::stream_descriptor;

int checked_call(int result, const char* what) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), what);
  }
  return result;
}

ifreq request_for(std::string_view device) {
  ifreq request{};
  std::ranges::copy(device, std::begin(request.ifr_name));
  return request;
}

/// A namespace, and the TUN device that is its only way out.
struct Namespace {
  /// A thread of its own goes in, so that the caller stays where it is.
  Namespace(asio::io_context& io, const char* address, const char* peer) : handle(io), device(io) {
    std::async(std::launch::async, [&] {
      checked_call(unshare(CLONE_NEWNET), "cannot make a network namespace");
      handle.assign(
          checked_call(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC), "its handle"));
      const int tun =
          checked_call(open("/dev/net/tun", O_RDWR | O_CLOEXEC), "cannot open /dev/net/tun");
      ifreq request = request_for("lossy");
      request.ifr_flags = IFF_TUN | IFF_NO_PI;
      checked_call(ioctl(tun, TUNSETIFF, &request), "cannot make a TUN device");
      device.assign(tun);
      configure(io, address, peer);
    }).get();
  }

  static void configure(asio::io_context& io, const char* address, const char* peer) {
    Descriptor control(io, checked_call(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "a socket"));
    const auto set_address = [&](unsigned call, const char* text) {
      sockaddr_in own{};
      own.sin_family = AF_INET;
      inet_pton(AF_INET, text, &own.sin_addr);
      ifreq request = request_for("lossy");
      std::memcpy(&request.ifr_addr, &own, sizeof own);
      checked_call(ioctl(control.native_handle(), call, &request), "cannot set an address");
    };
    set_address(SIOCSIFADDR, address);
    set_address(SIOCSIFDSTADDR, peer);
    for (const char* name : {"lo", "lossy"}) {
      ifreq request = request_for(name);
      request.ifr_flags = IFF_UP;
      checked_call(ioctl(control.native_handle(), SIOCSIFFLAGS, &request),
                   "cannot bring a device up");
    }
  }

  Descriptor handle;
  Descriptor device;
};

}  // namespace

class LossyNetwork::Relay {
 public:
  Relay(std::chrono::microseconds delay, std::chrono::microseconds jitter, float loss)
      : delay_(delay), jitter_(jitter), loss_(loss) {
    read(up_);
    read(down_);
    thread_ = std::jthread([this] { io.run(); });
  }

  static constexpr const char* client_address = "10.0.0.2";

  asio::io_context io;
  Namespace server{io, server_address, client_address};
  Namespace client{io, client_address, server_address};

 private:
  struct Way {
    Descriptor* from;
    Descriptor* to;
    asio::steady_timer timer;
    Random random;
    std::array<char, 2048> buffer{};
    std::deque<std::pair<asio::steady_timer::time_point, std::string>> waiting{};
  };

  void read(Way& way) {
    way.from->async_read_some(
        asio::buffer(way.buffer), [this, &way](std::error_code error, std::size_t size) {
          if (error) {
            return;
          }
          if (!way.random.chance(loss_)) {
            const std::chrono::microseconds extra(
                way.random.below(static_cast<std::uint32_t>(jitter_.count()) + 1));
            way.waiting.emplace_back(std::chrono::steady_clock::now() + delay_ + extra,
                                     std::string(way.buffer.data(), size));
            if (way.waiting.size() == 1) {
              write_when_due(way);
            }
          }
          read(way);
        });
  }

  static void write_when_due(Way& way) {
    way.timer.expires_at(way.waiting.front().first);
    way.timer.async_wait([&way](std::error_code error) {
      way.to->write_some(asio::buffer(way.waiting.front().second), error);
      way.waiting.pop_front();
      if (!way.waiting.empty()) {
        write_when_due(way);
      }
    });
  }

  std::chrono::microseconds delay_;
  std::chrono::microseconds jitter_;
  float loss_;
  Way up_{&client.device, &server.device, asio::steady_timer(io), Random(1)};
  Way down_{&server.device, &client.device, asio::steady_timer(io), Random(2)};
  /// Last, so that it ends first.
  std::jthread thread_;
};

LossyNetwork::LossyNetwork(std::chrono::milliseconds round_trip, std::chrono::milliseconds jitter,
                           float loss)
    : relay_(std::make_unique<Relay>(round_trip / 2, jitter / 2, loss)) {}

LossyNetwork::~LossyNetwork() { relay_->io.stop(); }

void LossyNetwork::enter(Side side) const {
  Namespace& own = side == Side::server ? relay_->server : relay_->client;
  checked_call(setns(own.handle.native_handle(), CLONE_NEWNET), "cannot enter a network namespace");
}

}  // namespace orrery::bench
