// The client's side of the protocol, with no socket: bytes and the time go in, and bytes come out.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <orrery/client/replica.hpp>
#include <orrery/client/statistics.hpp>
#include <orrery/protocol/messages.hpp>

namespace orrery::client {

using Clock = std::chrono::steady_clock;

struct SessionEvents {
  std::function<void()> welcomed = [] {};
  std::function<void(Clock::time_point)> snapshot_applied = [](Clock::time_point) {};
  std::function<void(Clock::duration)> round_trip_measured = [](Clock::duration) {};
};

class Session {
 public:
  /// A snapshot is held until it is whole, so its size is bounded.
  static constexpr std::size_t max_snapshot_bytes = std::size_t{4} << 30;

  /// A server whose keyframes fail this often in a row will not do better.
  static constexpr int max_failed_resets = 3;

  explicit Session(const std::string& name, SessionEvents events = {});

  /// Throws ProtocolError for a goodbye or for nonsense. The session is then over.
  void receive(protocol::Bytes bytes, Clock::time_point now);
  /// Measures the round trip, unless a measurement is under way.
  void ping(Clock::time_point now);
  std::vector<std::byte> take_output() { return std::exchange(output_, {}); }

  [[nodiscard]] bool welcomed() const { return replica_ != nullptr; }
  /// False while the replica is empty because the whole state is on its way.
  [[nodiscard]] bool in_step() const { return !awaiting_reset_; }
  // These two need a welcome.
  [[nodiscard]] const protocol::Welcome& server() const { return welcome_; }
  [[nodiscard]] const Replica& replica() const { return *replica_; }
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }

 private:
  void handle(const protocol::Welcome& welcome, Clock::time_point now);
  void handle(const protocol::Snapshot& snapshot, Clock::time_point now);
  void handle(const protocol::Block& block, Clock::time_point now);
  void handle(const protocol::Pong& pong, Clock::time_point now);
  static void handle(const protocol::Goodbye& goodbye, Clock::time_point now);
  static void handle(const protocol::Unknown& /*message*/, Clock::time_point /*now*/) {}
  void apply_if_whole(Clock::time_point now);
  void send(const protocol::Frame& frame);

  SessionEvents events_;
  protocol::FrameReader reader_{protocol::max_server_payload};
  std::vector<std::byte> output_;
  protocol::Welcome welcome_;
  std::unique_ptr<Replica> replica_;
  Statistics statistics_;

  /// The snapshot that is arriving. Its blocks point into the payloads, whose memory is reused.
  std::optional<protocol::Snapshot> snapshot_;
  std::vector<protocol::Block> blocks_;
  std::vector<std::vector<std::byte>> payloads_;
  std::size_t snapshot_bytes_ = 0;
  bool awaiting_reset_ = true;
  int failed_resets_ = 0;

  std::uint64_t ping_token_ = 0;
  std::optional<Clock::time_point> ping_sent_at_;
};

}  // namespace orrery::client
