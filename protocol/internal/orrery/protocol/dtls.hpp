// DTLS 1.2 with a pre-shared key, and no socket or clock: packets go in, and packets come out. Each
// flight of a handshake is one packet, which the caller sends again if it gets no answer.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <orrery/protocol/datagrams.hpp>

namespace orrery::protocol {

/// A UDP payload.
using Packet = std::vector<std::byte>;

enum class PacketKind : std::uint8_t { junk, client_hello, handshake, data };

/// It goes by the first record's header alone, so it proves nothing.
PacketKind kind_of(Bytes packet);

/// One end of an association. One thread uses it at a time.
class DtlsStream {
 public:
  /// A client's. Its first flight is ready at once.
  explicit DtlsStream(const DatagramOffer& offer);
  DtlsStream(DtlsStream&&) noexcept;
  DtlsStream& operator=(DtlsStream&&) noexcept;
  ~DtlsStream();

  /// Takes a packet of the handshake. Returns whether that has made a new flight.
  bool shake_hands(Bytes packet);
  [[nodiscard]] Bytes flight() const;
  [[nodiscard]] bool established() const;
  /// The handshake cannot succeed any more.
  [[nodiscard]] bool failed() const;
  /// The one that the client has named.
  [[nodiscard]] const std::string& identity() const;

  // These need it to be established.

  /// The datagram may have `max_datagram_bytes`. It gives no bytes if it fails.
  Packet seal(Bytes datagram);
  /// Nothing if the packet is forged, damaged, or has been opened before.
  std::optional<std::vector<std::byte>> open(Bytes packet);

 private:
  friend class DtlsListener;
  struct State;

  explicit DtlsStream(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// Answers strangers, and remembers nothing of one until it has shown a cookie. One thread uses it
/// at a time, together with its streams until they are established.
class DtlsListener {
 public:
  /// Gives no bytes for an identity that it does not know.
  using KeyFinder = std::function<std::string(std::string_view identity)>;

  struct Answer {
    /// With no stream, it is a cookie that is no larger than the request, or nothing.
    Packet reply{};
    std::optional<DtlsStream> stream{};
  };

  explicit DtlsListener(KeyFinder find_key);
  DtlsListener(const DtlsListener&) = delete;
  DtlsListener& operator=(const DtlsListener&) = delete;
  ~DtlsListener();

  /// Takes a ClientHello. A cookie is good for one sender, in its own period and the next.
  Answer answer(Bytes packet, Bytes sender, std::uint64_t period);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace orrery::protocol
