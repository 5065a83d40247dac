// One connection's side of play, on its I/O thread. It checks the order and the size of what the
// client sends, and leaves the meaning to the tick thread.
#pragma once

#include <memory>

#include "players/least_round_trip.hpp"
#include "players/player_queues.hpp"
#include "players/runaway_clock.hpp"

namespace orrery::server {

/// The queues must outlive it.
class PlayerConnection {
 public:
  /// A service is not read from while this much of its commands wait.
  static constexpr std::size_t service_backlog = std::size_t{4} << 20;
  /// Nor while this much of what it is sent does.
  static constexpr std::size_t service_unread = std::size_t{1} << 20;

  PlayerConnection(PlayerQueues& queues, ClientId client, TokenClaims granted, Origin origin)
      : queues_(&queues),
        client_(client),
        granted_(std::move(granted)),
        origin_(std::move(origin)),
        mailbox_(&queues.open(client)) {}
  PlayerConnection(const PlayerConnection&) = delete;
  PlayerConnection& operator=(const PlayerConnection&) = delete;
  ~PlayerConnection();

  // These throw ProtocolError.
  void take(protocol::Join join);
  void take(protocol::Commands commands);
  void take(protocol::Input input, const InputArrival& arrival);
  void take(protocol::Leave leave);

  /// Before it joins.
  void offer_prediction() { predicts_ = true; }
  void show_ticket(std::string ticket) { ticket_ = std::move(ticket); }
  void note_snapshot();
  /// Whether each snapshot is to put the player's predicted state into the mailbox.
  void want_states(bool wanted);
  void note_round_trip(Clock::duration delay, TimePoint now);

  [[nodiscard]] Mailbox& mailbox() { return *mailbox_; }
  [[nodiscard]] bool is_service() const { return service_ && mailbox_->admitted; }
  [[nodiscard]] bool backed_up() const { return waits_for(service_backlog, service_unread); }
  /// It is a service with commands or frames waiting, so the server may be what holds it up.
  [[nodiscard]] bool busy() const { return waits_for(1, service_unread); }
  [[nodiscard]] std::int32_t input_lead() const { return input_lead_; }
  /// Names the input that has come least early since the last call.
  void report_tightest_input(protocol::Snapshot& snapshot);

 private:
  [[nodiscard]] bool waits_for(std::size_t command_bytes, std::size_t mail_bytes) const;
  void require_admitted(bool players_only) const;

  PlayerQueues* queues_;
  ClientId client_;
  TokenClaims granted_;
  Origin origin_;
  std::string ticket_;
  Mailbox* mailbox_;
  /// Null for a spectator.
  std::shared_ptr<Inbox> inbox_;
  LeastRoundTrip round_trip_;
  bool service_ = false;
  bool predicts_ = false;
  /// What the inbox says.
  bool wants_states_ = false;
  std::uint64_t last_sequence_ = 0;
  std::int32_t input_lead_ = 0;
  std::uint64_t tightest_input_ = 0;
  std::int32_t tightest_lead_ = 0;
  RunawayClock runaway_clock_;
};

}  // namespace orrery::server
