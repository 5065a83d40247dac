// Handles a client's connection in Orrery's protocol: the handshake, then snapshots, and play.
//
// It skips rather than queues. A new snapshot is taken only when the last has been sent in full and
// the link has room, so a client holds at most one, made of blocks that all clients share.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <orrery/protocol/messages.hpp>

#include "exchange/server_state.hpp"
#include "network/asset_sender.hpp"
#include "network/client_meter.hpp"
#include "network/connection_handler.hpp"
#include "network/limits.hpp"
#include "network/send_window.hpp"
#include "players/player_connection.hpp"
#include "players/token.hpp"
#include "replication/snapshot_builder.hpp"

namespace orrery::server {

class Cluster;
class QueuePlace;
class DatagramRouter;
class DatagramSession;

class Session final : public ConnectionHandler {
 public:
  /// How long a client may give no sign of reading, while something is on its way to it.
  static constexpr std::chrono::seconds write_timeout{10};
  /// How long a goodbye may take to be delivered.
  static constexpr std::chrono::seconds linger{1};

  /// Gives the world that a client asks for by name, or throws ProtocolError.
  using Finder = std::function<std::shared_ptr<ServerState>(const std::string&)>;

  /// Hears that a client may enter that world, and must see to it that `enter` is called.
  using OnAccepted = std::function<void(Session&, const std::shared_ptr<ServerState>&)>;

  /// `address` is the same for peers that count as one, and `peer` is for people. The verifier must
  /// outlive it.
  Session(Finder find, OnAccepted on_accepted, const TokenVerifier& verifier, const Limits& limits,
          TimePoint now, std::string address = {}, std::string peer = {});
  /// For the one world, which must outlive it, on the first I/O thread. With no verifier, anyone
  /// may play.
  Session(ServerState& state, TimePoint now, const TokenVerifier* verifier = nullptr);
  ~Session() override;

  void receive(protocol::Bytes bytes, TimePoint now) override;
  [[nodiscard]] bool wants_input() const override {
    return !accepted_ && (!player_connection_ || !player_connection_->backed_up());
  }
  void receive_end(TimePoint now) override;
  std::span<const protocol::Bytes> output(TimePoint now) override;
  void sent(std::size_t bytes, TimePoint now) override;
  bool check_deadlines(TimePoint now) override;
  void shut_down(TimePoint now) override;
  [[nodiscard]] bool ending() const override { return closed_at_.has_value(); }
  [[nodiscard]] std::string complaint() const override { return complaint_; }

  /// Before the Hello. The cluster may be null, and must outlive it.
  void offer_queues(Cluster* cluster) { cluster_ = cluster; }

  /// Welcomes a client that has been accepted. From now on only this I/O thread may use the
  /// session.
  void enter(unsigned thread, TimePoint now);

  /// Call it before `enter`, to give a datagram lane to a client that asks for one. The router must
  /// outlive it. `wake` is called on another thread when `exchange_datagrams` has work.
  void offer_datagrams(DatagramRouter& router, std::function<void()> wake);
  [[nodiscard]] bool has_datagram_lane() const { return datagrams_ != nullptr; }
  /// Call it also after each snapshot, and a few times a second, whatever holds up the connection.
  void exchange_datagrams(TimePoint now);

  /// Queues a goodbye behind the frame that is being sent. Only the first call counts.
  void refuse(protocol::Reason reason, const std::string& detail, TimePoint now);

  /// 0 before the handshake, and after the goodbye.
  [[nodiscard]] ClientId id() const { return builder_ ? builder_->id() : 0; }

 private:
  /// From a good Hello until it has entered.
  struct Accepted {
    std::shared_ptr<ServerState> world;
    protocol::Hello hello;
    std::uint16_t version;
    TokenClaims granted;
    /// What came with the Hello.
    std::vector<std::byte> unread{};
  };

  void handle(protocol::ClientMessage message, TimePoint now);
  void play(protocol::ClientMessage message, PlayerConnection& connection, TimePoint now);
  void accept(const protocol::Hello& hello);
  void enqueue(const protocol::Hello& hello);
  void wait_in_queue(TimePoint now);
  void close(protocol::Goodbye goodbye, TimePoint now);
  void open_datagram_lane();
  void take_echo(std::uint64_t tick, TimePoint now);
  void change_views(TimePoint now);
  void refill(TimePoint now);
  void queue_snapshot(TimePoint now);
  void queue_mailbox(Mailbox& mailbox, TimePoint now);
  /// It may take `earned` bytes even of a link that is full.
  void queue_asset_piece(std::size_t earned, TimePoint now);
  void queue(protocol::Frame frame);
  template <class Message>
  void queue_in(protocol::Frame& kept, const Message& message);
  void stop_borrowing();
  [[nodiscard]] bool awaits_client() const;

  Finder find_;
  OnAccepted on_accepted_;
  const TokenVerifier* verifier_;
  Limits limits_;
  std::string address_;
  std::string peer_;
  Cluster* cluster_ = nullptr;
  /// A client that waits for a match is in no world.
  std::shared_ptr<QueuePlace> queue_place_;
  /// The client has the capability `matches`.
  bool follows_ = false;
  std::unique_ptr<Accepted> accepted_;
  // From when it has entered.
  std::shared_ptr<ServerState> state_;
  unsigned thread_ = 0;

  protocol::FrameReader reader_{limits_.frame_bytes};
  /// What the client called itself.
  std::string client_;
  std::string complaint_;
  /// From the handshake to the goodbye.
  std::optional<SnapshotBuilder> builder_;
  std::optional<PlayerConnection> player_connection_;
  std::optional<ClientMeter> meter_;
  DatagramRouter* router_ = nullptr;
  std::function<void()> wake_for_datagrams_;
  /// Null unless the client has asked for it, and the server has a router.
  std::unique_ptr<DatagramSession> datagrams_;
  /// A goodbye waits for what is queued, and no further snapshot may put it off.
  bool parting_ = false;
  /// The client has the capability of this name.
  bool timing_ = false;
  SendWindow window_;
  AssetSender assets_;
  /// The latest that came too soon after another, and when that stops being so.
  std::optional<protocol::SetViews> next_views_;
  TimePoint next_views_at_;

  /// Only the newest ping is answered, so a flood of them takes no memory.
  std::optional<std::uint64_t> ping_;
  std::uint64_t bytes_queued_ = 0;
  /// Up to the end of the last snapshot, and how many of them the client says that it has read.
  std::uint64_t bytes_to_read_ = 0;
  std::uint64_t bytes_read_ = 0;

  /// Spans of whole frames, from `first_unsent_` on, pointing into what follows.
  std::vector<protocol::Bytes> unsent_;
  std::size_t first_unsent_ = 0;
  std::vector<protocol::Frame> own_frames_;
  protocol::Frame pong_;
  protocol::Frame snapshot_;
  BlockBatch batch_;
  /// The position of the batch's first block in `unsent_`.
  std::size_t first_block_ = 0;
  std::vector<std::shared_ptr<const protocol::Frame>> mailbox_;

  TimePoint opened_at_;
  TimePoint frame_started_at_;
  TimePoint last_progress_at_;
  TimePoint next_heartbeat_at_;
  std::optional<TimePoint> closed_at_;
};

}  // namespace orrery::server
