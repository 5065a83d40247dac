#include "network/websocket.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <wslay/wslay.h>

namespace orrery::server {
namespace {

// What has been put in a message can no longer be skipped, so messages are small.
constexpr std::size_t max_message_bytes = std::size_t{32} << 10;
// Each ping queues a pong. A peer that has this many waiting is not read from.
constexpr std::size_t max_queued_messages = 16;

class WebSocket final : public ConnectionHandler {
 public:
  WebSocket(std::string handshake, std::unique_ptr<ConnectionHandler> carried)
      : carried_(std::move(carried)), out_(std::move(handshake)) {
    wslay_event_callbacks callbacks{};
    callbacks.recv_callback = on_read;
    callbacks.send_callback = on_write;
    callbacks.on_frame_recv_start_callback = on_frame;
    callbacks.on_frame_recv_chunk_callback = on_payload;
    if (wslay_event_context_server_init(&context_, &callbacks, this) != 0) {
      throw std::bad_alloc();
    }
    wslay_event_config_set_no_buffering(context_, 1);
  }
  ~WebSocket() override { wslay_event_context_free(context_); }

  void receive(protocol::Bytes bytes, TimePoint now) override {
    in_ = bytes;
    now_ = now;
    if (wslay_event_recv(context_) != 0 || wslay_event_want_read(context_) == 0) {
      if (wslay_event_get_close_received(context_) == 0 && !ending()) {
        complaint_ = "its WebSocket broke the rules, or sent text";
      }
      carried_->receive_end(now);
    }
    in_ = {};
  }

  [[nodiscard]] bool wants_input() const override {
    return carried_->wants_input() &&
           wslay_event_get_queued_msg_count(context_) < max_queued_messages;
  }

  void receive_end(TimePoint now) override { carried_->receive_end(now); }

  std::span<const protocol::Bytes> output(TimePoint now) override {
    if (written_ == out_.size()) {
      out_.clear();
      written_ = 0;
      queue_message(now);
      wslay_event_send(context_);
    }
    unsent_ = std::as_bytes(std::span(out_)).subspan(written_);
    return {&unsent_, unsent_.empty() ? 0U : 1U};
  }

  void sent(std::size_t bytes, TimePoint /*now*/) override { written_ += bytes; }
  bool check_deadlines(TimePoint now) override { return carried_->check_deadlines(now); }
  void shut_down(TimePoint now) override { carried_->shut_down(now); }
  [[nodiscard]] bool ending() const override { return carried_->ending(); }
  [[nodiscard]] std::string complaint() const override {
    return complaint_.empty() ? carried_->complaint() : complaint_;
  }

 private:
  static WebSocket& self(void* data) { return *static_cast<WebSocket*>(data); }

  static ssize_t on_read(wslay_event_context_ptr context, std::uint8_t* bytes, std::size_t room,
                         int /*flags*/, void* data) {
    protocol::Bytes& in = self(data).in_;
    if (in.empty()) {
      wslay_event_set_error(context, WSLAY_ERR_WOULDBLOCK);
      return -1;
    }
    const std::size_t size = std::min(room, in.size());
    std::memcpy(bytes, in.data(), size);
    in = in.subspan(size);
    return static_cast<ssize_t>(size);
  }

  static ssize_t on_write(wslay_event_context_ptr /*context*/, const std::uint8_t* bytes,
                          std::size_t size, int /*flags*/, void* data) {
    self(data).out_.append(reinterpret_cast<const char*>(bytes), size);
    return static_cast<ssize_t>(size);
  }

  static void on_frame(wslay_event_context_ptr context,
                       const wslay_event_on_frame_recv_start_arg* frame, void* data) {
    if (frame->opcode == WSLAY_TEXT_FRAME) {
      wslay_event_queue_close(context, WSLAY_CODE_UNSUPPORTED_DATA, nullptr, 0);
      wslay_event_shutdown_read(context);
    }
    self(data).in_data_ =
        frame->opcode == WSLAY_BINARY_FRAME || frame->opcode == WSLAY_CONTINUATION_FRAME;
  }

  static void on_payload(wslay_event_context_ptr /*context*/,
                         const wslay_event_on_frame_recv_chunk_arg* chunk, void* data) {
    if (WebSocket& socket = self(data); socket.in_data_) {
      socket.carried_->receive(std::as_bytes(std::span(chunk->data, chunk->data_length)),
                               socket.now_);
    }
  }

  // Once the socket is closing, the library refuses both of these, and that is as it should be.
  void queue_message(TimePoint now) {
    message_.clear();
    for (protocol::Bytes part : carried_->output(now)) {
      part = part.first(std::min(part.size(), max_message_bytes - message_.size()));
      message_.insert(message_.end(), part.begin(), part.end());
    }
    if (!message_.empty()) {
      carried_->sent(message_.size(), now);
      const wslay_event_msg message{WSLAY_BINARY_FRAME,
                                    reinterpret_cast<const std::uint8_t*>(message_.data()),
                                    message_.size()};
      wslay_event_queue_msg(context_, &message);
    } else if (carried_->ending()) {
      wslay_event_queue_close(context_, WSLAY_CODE_NORMAL_CLOSURE, nullptr, 0);
    }
  }

  std::unique_ptr<ConnectionHandler> carried_;
  wslay_event_context_ptr context_ = nullptr;
  std::string complaint_;

  // Of the call to `receive` that is under way.
  protocol::Bytes in_;
  TimePoint now_;
  /// The frame that is being read is not a ping, a pong or a close.
  bool in_data_ = false;

  std::vector<std::byte> message_;
  std::string out_;
  std::size_t written_ = 0;
  protocol::Bytes unsent_;
};

}  // namespace

std::string websocket_handshake(std::string_view key) {
  const std::string salted = std::string(key) + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1(reinterpret_cast<const unsigned char*>(salted.data()), salted.size(), digest.data());
  std::array<unsigned char, 2 * digest.size()> base64{};
  const int size = EVP_EncodeBlock(base64.data(), digest.data(), digest.size());
  return "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
         "Sec-WebSocket-Accept: " +
         std::string(base64.begin(), base64.begin() + size) + "\r\n\r\n";
}

std::unique_ptr<ConnectionHandler> make_websocket(std::string handshake,
                                                  std::unique_ptr<ConnectionHandler> carried) {
  return std::make_unique<WebSocket>(std::move(handshake), std::move(carried));
}

}  // namespace orrery::server
