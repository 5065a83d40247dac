// Taking frames apart.
#pragma once

#include <string_view>
#include <vector>

#include <orrery/protocol/messages.hpp>

namespace orrery::test {

/// A copy, so that it is aligned for decoding.
inline std::vector<std::byte> payload_of(const protocol::Frame& frame) {
  return {frame.begin() + 4, frame.end()};
}

inline protocol::Bytes bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

/// Collects what a server sends. Its blocks stay valid as long as it does.
class Transcript {
 public:
  void receive(protocol::Bytes bytes) {
    while (!bytes.empty()) {
      if (reader_.read(bytes)) {
        messages_.push_back(
            protocol::decode_server_message(payloads_.emplace_back(reader_.payload())));
      }
    }
  }

  [[nodiscard]] const std::vector<protocol::ServerMessage>& messages() const { return messages_; }

  template <class Message>
  [[nodiscard]] std::vector<Message> all() const {
    std::vector<Message> found;
    for (const auto& message : messages_) {
      if (const auto* own = std::get_if<Message>(&message)) {
        found.push_back(*own);
      }
    }
    return found;
  }

  /// The reason for the goodbye, if that was the last message.
  [[nodiscard]] std::optional<protocol::Reason> farewell() const {
    const auto* goodbye =
        messages_.empty() ? nullptr : std::get_if<protocol::Goodbye>(&messages_.back());
    return goodbye != nullptr ? std::optional(goodbye->reason) : std::nullopt;
  }

 private:
  protocol::FrameReader reader_{protocol::max_server_payload};
  std::vector<std::vector<std::byte>> payloads_;
  std::vector<protocol::ServerMessage> messages_;
};

}  // namespace orrery::test
