// The client's side of the protocol, with no socket: bytes and the time go in, and bytes come out.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <orrery/client/options.hpp>
#include <orrery/client/statistics.hpp>
#include <orrery/protocol/messages.hpp>

#include "datagram_lane.hpp"
#include "downloads.hpp"
#include "input_clock.hpp"
#include "loaded_predictor.hpp"
#include "participant.hpp"
#include "render_clock.hpp"
#include "route.hpp"
#include "server_clock.hpp"
#include "writable_replica.hpp"

namespace orrery::client {

struct SessionEvents {
  // These two come once for each connection.
  std::function<void()> welcomed = [] {};
  std::function<void()> admitted = [] {};
  std::function<void(Clock::time_point)> snapshot_applied = [](Clock::time_point) {};
  /// A ping has come back, with the server's clock.
  std::function<void(Clock::time_point sent_at, Clock::time_point now, std::uint64_t clock)>
      clock_read = [](Clock::time_point, Clock::time_point, std::uint64_t) {};
  /// The server has sent it to another world.
  std::function<void()> sent_on = [] {};
};

/// How a session reads snapshots.
struct Decoding {
  /// Sessions on one thread may share one. With none, it skips every block, and its replica stays
  /// empty.
  std::shared_ptr<protocol::BlockReader> reader = std::make_shared<protocol::BlockReader>();
  /// Whether it asks for packed blocks in their compact form.
  bool compact = true;
};

class Session {
 public:
  using InputSource = std::function<std::vector<protocol::Struct>(std::uint64_t tick)>;

  /// A server whose keyframes fail this often, with no complete snapshot between, will not do
  /// better.
  static constexpr int max_failed_keyframes = 3;
  /// How long even a spectator waits for a server that has said that it is reloading.
  static constexpr std::chrono::milliseconds time_to_reload{60'000};

  /// Throws ProtocolError if a view is not valid.
  Session(const std::string& name, Options options);
  Session(std::string name, Options options, SessionEvents events, Decoding decoding);

  /// Throws ProtocolError for a goodbye or for nonsense. The connection is then over.
  /// Throws std::invalid_argument at the welcome if the join payload or the predictor does not fit
  /// the server.
  void receive(protocol::Bytes bytes, Clock::time_point now);
  /// The heartbeat, which also measures the round trip and reads the server's clock.
  void ping(Clock::time_point now);
  /// Throws ProtocolError, and changes nothing, if a view is not valid.
  void set_views(std::vector<protocol::View> views);
  std::vector<std::byte> take_output();
  // As in DatagramLane. Until the server has offered one, these do nothing.
  void receive_packet(protocol::Bytes packet, Clock::time_point now);
  protocol::Packet take_packet(Clock::time_point now);
  [[nodiscard]] std::uint64_t datagram_handshakes() const {
    return datagrams_ ? datagrams_->handshakes() : 0;
  }
  /// The connection is lost. The output is now the start of the next one.
  void restart();
  /// Call it only before any of this connection's output has been taken.
  void renew_token(std::string token);
  /// How long to go on trying for one.
  [[nodiscard]] std::chrono::milliseconds retry_for() const;

  [[nodiscard]] bool server_is_reloading() const { return reloading_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Participant& participant() { return participant_; }
  [[nodiscard]] const Participant& participant() const { return participant_; }
  [[nodiscard]] Route& route() { return route_; }
  [[nodiscard]] const Route& route() const { return route_; }
  /// Why its match ended, once it has.
  [[nodiscard]] const std::optional<std::string>& finished() const { return finished_; }
  /// Null unless the options name one.
  [[nodiscard]] Predictor* predictor() const { return predictor_.get(); }
  /// Gives `on_event` what has been predicted. `receive` does that too.
  void fire_effects() const;
  [[nodiscard]] Downloads& downloads() { return downloads_; }
  /// On this connection it has been welcomed, and admitted if it joins.
  [[nodiscard]] bool ready() const {
    return greeted_ && (participant_.admitted() || !participant_.joins());
  }

  /// On any connection so far.
  [[nodiscard]] bool welcomed() const { return welcomed_; }
  // The rest need a welcome, or a queue.
  [[nodiscard]] const protocol::Welcome& server() const { return welcome_; }
  [[nodiscard]] const Replica& replica() const { return *replica_; }
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  /// The replica is complete, and for the views that were last asked for.
  [[nodiscard]] bool in_step() const {
    return greeted_ && replica_->complete() && views_in_force_ == views_serial_;
  }
  [[nodiscard]] double server_tick(Clock::time_point now) const;
  [[nodiscard]] std::uint64_t input_tick(Clock::time_point now) const;
  // As in Client.
  [[nodiscard]] bool paused() const { return arrival_clock_.paused(); }
  std::size_t pace_input(const InputSource& input_for, std::optional<double> seen,
                         Clock::time_point now);
  [[nodiscard]] double input_time() const { return input_clock_.time(); }
  double render_tick(Clock::time_point now);

 private:
  void handle(const protocol::Welcome& welcome, Clock::time_point now);
  void handle(const protocol::Snapshot& snapshot, Clock::time_point now);
  void handle(const protocol::Block& block, Clock::time_point now);
  void handle(const protocol::Pong& pong, Clock::time_point now);
  void handle(const protocol::Admitted& admitted, Clock::time_point now);
  void handle(const protocol::Answers& answers, Clock::time_point now);
  void handle(const protocol::Event& event, Clock::time_point now) const;
  void handle(const protocol::AssetPiece& piece, Clock::time_point now);
  void handle(const protocol::Prediction& prediction, Clock::time_point now);
  void handle(const protocol::DatagramOffer& offer, Clock::time_point now);
  void handle(const protocol::Goodbye& goodbye, Clock::time_point now);
  void handle(const protocol::Waiting& waiting, Clock::time_point now);
  static void handle(const protocol::Unknown& /*message*/, Clock::time_point /*now*/) {}
  void take_directions(const protocol::Goodbye& goodbye, Clock::time_point now);
  /// It is ready on this connection, perhaps in another world than that of `old_entity`.
  void arrive(std::uint64_t old_entity);
  /// Takes a compact block where it lies, if the bytes start with a whole one.
  bool take_in_place(protocol::Bytes& bytes, Clock::time_point now);
  void add_block(const protocol::Block& block, std::size_t bytes);
  /// Memory that lasts until the snapshot is applied.
  std::vector<std::byte>& next_payload();
  void keep_borrowed_blocks();
  void apply_if_whole(Clock::time_point now);
  void tell_of(const protocol::Event& event) const;
  void start_predictor();
  void reset_clocks();
  void set_clocks(const protocol::Snapshot& snapshot, Clock::time_point now);
  void close_datagram_lane();
  /// The clocks have had its news from a datagram.
  [[nodiscard]] bool is_overtaken(const protocol::Snapshot& snapshot) const;
  void resync(const std::vector<std::uint64_t>& streams);
  void send(const protocol::Frame& frame);

  std::string name_;
  Options options_;
  Route route_{options_};
  std::optional<std::string> finished_;
  bool welcomed_ = false;
  std::unique_ptr<LoadedPredictor> predictor_;
  Participant participant_;
  Downloads downloads_{options_.max_memory};
  SessionEvents events_;
  Decoding decoding_;
  protocol::FrameReader reader_{0};
  std::vector<std::byte> output_;
  protocol::Welcome welcome_;
  std::unique_ptr<protocol::MemoryBudget> budget_;
  std::unique_ptr<WritableReplica> replica_;
  Statistics statistics_;
  /// The server has said so, and has sent no snapshot since.
  bool reloading_ = false;
  // On this connection.
  bool greeted_ = false;
  std::uint64_t received_ = 0;
  std::uint32_t views_serial_ = 0;
  std::uint32_t views_in_force_ = 0;
  std::unique_ptr<DatagramLane> datagrams_;
  /// The last that a datagram has set the clocks to, or 0.
  std::uint64_t datagram_tick_ = 0;
  /// A Prediction has come over TCP.
  bool has_scenery_ = false;

  /// The snapshot that is arriving. Its blocks point into the payloads, whose memory is reused,
  /// but for those from `first_borrowed_` on, which lie in the bytes that are being received.
  std::optional<protocol::Snapshot> snapshot_;
  std::vector<protocol::Block> blocks_;
  std::vector<std::vector<std::byte>> payloads_;
  std::size_t payloads_used_ = 0;
  std::size_t first_borrowed_ = 0;
  std::uint32_t blocks_to_come_ = 0;
  std::size_t snapshot_bytes_ = 0;
  int failed_keyframes_ = 0;

  ServerClock clock_;
  ArrivalClock arrival_clock_;
  InputClock input_clock_;
  RenderClock render_clock_;
  std::uint64_t ping_token_ = 0;
  /// When the latest unanswered pings were sent, the last being that with the token above.
  std::vector<Clock::time_point> pings_;
};

}  // namespace orrery::client
