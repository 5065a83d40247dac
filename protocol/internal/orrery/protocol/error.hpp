// Why a connection ends, and the exception for bytes that break the protocol.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace orrery::protocol {

/// The values are those of the wire. A newer server may send others.
enum class Reason : std::uint8_t {
  other,
  shutting_down,
  wrong_version,
  malformed,
  too_large,
  truncated,
  timed_out,
  not_reading,
  server_full,
  unauthorised,
  refused,
  kicked,
  replaced,
  expired,
  no_world,
  reloading,
  moved,
  finished,
};

class ProtocolError : public std::runtime_error {
 public:
  explicit ProtocolError(const std::string& detail, Reason reason = Reason::malformed)
      : std::runtime_error(detail), reason_(reason) {}

  [[nodiscard]] Reason reason() const { return reason_; }

 private:
  Reason reason_;
};

}  // namespace orrery::protocol
