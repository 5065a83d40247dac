// Framing: a 4-byte little-endian length, then that many bytes of payload.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace orrery::protocol {

inline constexpr std::size_t max_client_payload = std::size_t{64} << 10;
inline constexpr std::size_t max_server_payload = std::size_t{256} << 20;

using Bytes = std::span<const std::byte>;

/// A length and a payload, ready for the socket.
using Frame = std::vector<std::byte>;

/// Throws ProtocolError if a payload of this length is over the limit.
void check_length(std::size_t length, std::size_t limit);

inline constexpr unsigned frame_prefix_bytes = 4;

Frame make_frame(Bytes payload);
void append_frame(Bytes payload, std::vector<std::byte>& bytes);

/// Cuts a byte stream into payloads. Its memory grows with the bytes that have really arrived, and
/// never with the length that a peer claims.
class FrameReader {
 public:
  explicit FrameReader(std::size_t max_payload) : max_payload_(max_payload) {}

  /// Consumes from the front of `input`, and returns true when that completes a payload.
  /// Throws ProtocolError as soon as a length is over the limit.
  bool read(Bytes& input);

  /// The same with no copy, and so no alignment, if `input` starts with a whole frame and no other
  /// has been begun. Otherwise it consumes nothing.
  std::optional<Bytes> read_in_place(Bytes& input) const;

  /// The completed payload, aligned for decoding. The caller may swap its memory away.
  std::vector<std::byte>& payload() { return payload_; }

  void set_limit(std::size_t max_payload) { max_payload_ = max_payload; }

  [[nodiscard]] bool inside_frame() const { return length_bytes_ != 0; }

 private:
  std::size_t max_payload_;
  unsigned length_bytes_ = 0;
  std::size_t length_ = 0;
  std::vector<std::byte> payload_;
};

}  // namespace orrery::protocol
