// One client's DTLS association, where the datagram thread and the client's I/O thread meet. The
// first puts in what arrives, and the second takes that out and sends.
#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include <orrery/protocol/dtls.hpp>

namespace orrery::server {

/// The two ends of a packet's way, in the bytes that the socket has for them.
struct DatagramPath {
  std::array<std::byte, 28> peer{};
  /// A machine with several addresses must answer from the one that was asked.
  std::array<std::byte, 16> local{};

  auto operator<=>(const DatagramPath&) const = default;
};

/// Any thread may call it. It never blocks, and may drop the packet.
using SendPacket = std::function<void(protocol::Bytes packet, const DatagramPath& path)>;

class DatagramLane {
 public:
  /// Past this many datagrams that have not been taken, more are dropped unopened.
  static constexpr std::size_t max_waiting = 32;

  using Datagrams = std::vector<std::vector<std::byte>>;

  /// `wake` is called on the datagram thread when there is something to take, and must not use the
  /// lane itself.
  DatagramLane(protocol::DatagramOffer offer, SendPacket send, std::function<void()> wake)
      : offer_(std::move(offer)), send_(std::move(send)), wake_(std::move(wake)) {}

  [[nodiscard]] const protocol::DatagramOffer& offer() const { return offer_; }

  // The datagram thread.

  /// The stream is established, and replaces any that it had. Returns the path of that one.
  std::optional<DatagramPath> attach(protocol::DtlsStream stream, const DatagramPath& path);
  /// Returns false if the packet was of no use.
  bool receive(protocol::Bytes packet);

  // The I/O thread.

  Datagrams take();
  /// Returns the size of the packet, or 0 if there is no association.
  std::size_t send(protocol::Bytes datagram);
  /// Once this has returned, `wake` is not called again.
  void close();

 private:
  const protocol::DatagramOffer offer_;
  const SendPacket send_;

  /// It guards the rest.
  std::mutex mutex_;
  /// Null once it is closed.
  std::function<void()> wake_;
  std::optional<protocol::DtlsStream> stream_;
  std::optional<DatagramPath> path_;
  Datagrams waiting_;
};

}  // namespace orrery::server
