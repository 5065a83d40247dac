// A client's conversation in Orrery's protocol: the handshake, then snapshots.
//
// It skips rather than queues. A new snapshot is taken from the feed only when the last one has
// been sent in full, so a client holds at most one update, made of blocks that all clients share.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <orrery/protocol/messages.hpp>

#include "network/conversation.hpp"
#include "replication/feed.hpp"

namespace orrery::server {

/// The welcome and the feed must outlive it.
class Session final : public Conversation {
 public:
  /// For the handshake, and for any one frame from its first byte to its last.
  static constexpr std::chrono::seconds read_timeout{5};
  static constexpr std::chrono::seconds write_timeout{10};
  /// How long a goodbye may take to be delivered.
  static constexpr std::chrono::seconds linger{1};

  Session(const protocol::Welcome& welcome, Feed& feed, TimePoint now);
  ~Session() override;

  void receive(protocol::Bytes bytes, TimePoint now) override;
  void receive_end(TimePoint now) override;
  std::span<const protocol::Bytes> output(TimePoint now) override;
  void sent(std::size_t bytes, TimePoint now) override;
  bool check_deadlines(TimePoint now) override;
  void shut_down(TimePoint now) override;
  [[nodiscard]] bool ending() const override { return closed_at_.has_value(); }
  [[nodiscard]] std::string complaint() const override { return complaint_; }

  /// Queues a goodbye behind the frame that is being sent. Only the first call counts.
  void refuse(protocol::Reason reason, const std::string& detail, TimePoint now);

 private:
  void handle(const protocol::ClientMessage& message);
  void greet(const protocol::Hello& hello);
  void close(const protocol::Goodbye& goodbye, TimePoint now);
  void refill();
  void queue(protocol::Frame frame);

  const protocol::Welcome* welcome_;
  Feed* feed_;
  protocol::FrameReader reader_{protocol::max_client_payload};
  /// What the client called itself.
  std::string client_;
  std::string complaint_;
  bool joined_ = false;

  std::optional<protocol::Frame> greeting_;
  /// Only the newest ping is answered, so a flood of them takes no memory.
  std::optional<protocol::Pong> pong_;
  /// The tick of the last snapshot that was handed to the socket.
  std::optional<std::uint64_t> baseline_;
  bool wants_reset_ = false;

  /// One span per frame, from `first_unsent_` on, pointing into the two lists below.
  std::vector<protocol::Bytes> unsent_;
  std::size_t first_unsent_ = 0;
  std::vector<protocol::Frame> own_frames_;
  std::vector<std::shared_ptr<const Blocks>> shared_blocks_;

  TimePoint opened_at_;
  TimePoint frame_started_at_;
  TimePoint last_progress_at_;
  std::optional<TimePoint> closed_at_;
};

}  // namespace orrery::server
