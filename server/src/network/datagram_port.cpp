#include "network/datagram_port.hpp"

#include <cstring>

#include <netinet/in.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "network/connection.hpp"

namespace orrery::server {
namespace {

constexpr std::size_t packets_per_read = 32;
// Room for a tick's packets of thousands of clients. The kernel may grant less.
constexpr int datagram_buffer_bytes = 4 << 20;
// How long a read waits, and so how soon the thread notices that it is to stop.
constexpr timeval datagram_patience{0, 100'000};

/// For the control message that has a packet's local address.
struct alignas(cmsghdr) LocalAddress {
  std::array<std::byte, CMSG_SPACE(sizeof(in6_pktinfo))> bytes{};
};

/// Where the kernel puts one packet.
struct PacketSlot {
  /// One byte more shows that a packet is too long.
  std::array<std::byte, protocol::max_packet_bytes + 1> bytes{};
  iovec piece{};
  DatagramPath path;
  LocalAddress local;

  msghdr header() {
    piece = {bytes.data(), bytes.size()};
    path = {};
    msghdr made{};
    made.msg_name = path.peer.data();
    made.msg_namelen = sizeof path.peer;
    made.msg_iov = &piece;
    made.msg_iovlen = 1;
    made.msg_control = &local;
    made.msg_controllen = sizeof local;
    return made;
  }

  void note_local_address(const msghdr& filled) {
    const cmsghdr* control = CMSG_FIRSTHDR(&filled);
    if (control != nullptr && control->cmsg_level == IPPROTO_IP) {
      std::memcpy(path.local.data(), CMSG_DATA(control) + offsetof(in_pktinfo, ipi_spec_dst),
                  sizeof(in_addr));
    } else if (control != nullptr) {
      std::memcpy(path.local.data(), CMSG_DATA(control) + offsetof(in6_pktinfo, ipi6_addr),
                  sizeof(in6_addr));
    }
  }
};

template <class Info>
void set_control(msghdr& header, int level, int type, const Info& info) {
  auto* control = static_cast<cmsghdr*>(header.msg_control);
  control->cmsg_level = level;
  control->cmsg_type = type;
  control->cmsg_len = CMSG_LEN(sizeof info);
  std::memcpy(CMSG_DATA(control), &info, sizeof info);
  header.msg_controllen = CMSG_SPACE(sizeof info);
}

}  // namespace

int open_datagram_socket(const asio::ip::tcp::endpoint& beside) {
  const int made = socket(beside.protocol().family(), SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const auto set = [made](int level, int name, const auto& value) {
    return setsockopt(made, level, name, &value, sizeof value) == 0;
  };
  if (made >= 0 && set(SOL_SOCKET, SO_RCVTIMEO, datagram_patience) &&
      set(SOL_SOCKET, SO_RCVBUF, datagram_buffer_bytes) &&
      set(SOL_SOCKET, SO_SNDBUF, datagram_buffer_bytes) &&
      (beside.address().is_v6() ? set(IPPROTO_IPV6, IPV6_RECVPKTINFO, 1)
                                : set(IPPROTO_IP, IP_PKTINFO, 1)) &&
      bind(made, beside.data(), static_cast<socklen_t>(beside.size())) == 0) {
    return made;
  }
  const int error = errno;
  if (made >= 0) {
    close(made);
  }
  throw std::runtime_error("cannot listen for UDP on " + to_string(beside) + ": " +
                           (error == EADDRINUSE ? "the port is in use; choose another with --port"
                                                : std::generic_category().message(error)));
}

DatagramPort::DatagramPort(int socket, std::atomic<std::uint64_t>& refused)
    : socket_(socket),
      router_([this](protocol::Bytes packet, const DatagramPath& path) { send(packet, path); },
              refused),
      thread_([this](const std::stop_token& stop) { read_until(stop); }) {}

DatagramPort::~DatagramPort() {
  thread_.request_stop();
  thread_.join();
  close(socket_);
}

void DatagramPort::read_until(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "orrery-udp");
  std::vector<PacketSlot> slots(packets_per_read);
  std::array<mmsghdr, packets_per_read> headers{};
  std::size_t used = slots.size();
  for (TimePoint sweep_at; !stop.stop_requested();) {
    for (std::size_t index = 0; index < used; ++index) {
      headers[index].msg_hdr = slots[index].header();
    }
    const int count = recvmmsg(socket_, headers.data(), packets_per_read, MSG_WAITFORONE, nullptr);
    used = static_cast<std::size_t>(std::max(count, 0));
    const TimePoint now = Clock::now();
    for (std::size_t index = 0; index < used; ++index) {
      PacketSlot& slot = slots[index];
      slot.note_local_address(headers[index].msg_hdr);
      router_.receive(std::span(slot.bytes).first(headers[index].msg_len), slot.path, now);
    }
    if (now >= sweep_at) {
      sweep_at = now + std::chrono::seconds(1);
      router_.sweep(now);
    }
  }
}

void DatagramPort::send(protocol::Bytes packet, const DatagramPath& path) const {
  sockaddr_in6 peer{};
  static_assert(sizeof peer == sizeof path.peer);
  std::memcpy(&peer, path.peer.data(), sizeof peer);
  iovec piece{const_cast<std::byte*>(packet.data()), packet.size()};
  LocalAddress local;
  msghdr header{};
  header.msg_name = &peer;
  header.msg_namelen = sizeof peer;
  header.msg_iov = &piece;
  header.msg_iovlen = 1;
  header.msg_control = &local;
  if (peer.sin6_family == AF_INET6) {
    in6_pktinfo info{};
    std::memcpy(&info.ipi6_addr, path.local.data(), sizeof info.ipi6_addr);
    set_control(header, IPPROTO_IPV6, IPV6_PKTINFO, info);
  } else {
    in_pktinfo info{};
    std::memcpy(&info.ipi_spec_dst, path.local.data(), sizeof info.ipi_spec_dst);
    set_control(header, IPPROTO_IP, IP_PKTINFO, info);
  }
  // One that the kernel will not take is lost like any other.
  sendmsg(socket_, &header, MSG_DONTWAIT);
}

}  // namespace orrery::server
