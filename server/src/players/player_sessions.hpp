// The tick thread's half of play. Before each tick it turns what players and services have sent
// into entries, and afterwards it tells them what came of it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>

#include "players/options.hpp"
#include "players/player_record.hpp"
#include "replication/publisher.hpp"
#include "simulation/lag_bound.hpp"
#include "simulation/simulation.hpp"

namespace orrery::server {

struct PredictingClient {
  ClientId client = 0;
  Entity player{};
  /// Its link has room for a Prediction.
  bool due = false;
  /// As in Inbox.
  bool wants_state = false;
};

/// Its arguments must outlive it.
class PlayerSessions {
 public:
  static constexpr std::size_t joins_per_tick = 256;
  /// How long an input lasts if no other follows it.
  static constexpr double input_hold_seconds = 0.25;

  /// Players that are in the world already count as having just lost their connections.
  PlayerSessions(Simulation& simulation, PlayerQueues& queues, Publisher& publisher,
                 PlayOptions options, unsigned ticks_per_snapshot);

  void before_tick();
  void after_tick(std::uint64_t durable_tick);
  /// A player who has come back is not admitted until its last answer is durable.
  [[nodiscard]] bool holds_admission() const { return holds_admission_; }
  /// Puts admissions and answers before what is there, and goodbyes after it.
  void take_deliveries(std::vector<Delivery>& deliveries);

  /// Any client gets this goodbye with the next deliveries, after its answers and events.
  void send_away(ClientId client, protocol::Goodbye goodbye) {
    farewells_.push_back({.client = client, .goodbye = std::move(goodbye)});
  }

  /// The world is about to end. In the next tick every player leaves, and nobody joins.
  void dismiss(const protocol::Goodbye& farewell = world_has_ended) {
    dismissal_ = dismissal_.value_or(farewell);
  }

  /// If it is set, it sees each player's Join that the world does not know. If it returns true, it
  /// has taken the request, and will `admit` it or send it away. It may throw ProtocolError.
  std::function<bool(JoinRequest&)> screen;
  /// Its account, or the player of its resume token, is in the world.
  [[nodiscard]] bool knows(const JoinRequest& request) const;
  /// Before a tick. `arrival` is the entry for one that has a lease, less what the request gives.
  /// Throws ProtocolError.
  void admit(JoinRequest& request, const Entry* arrival = nullptr);
  /// Joins wait meanwhile.
  void hold_joins(bool held) { joins_held_ = held; }
  /// Before a tick: the player leaves. Returns false if it had already.
  bool expel(Entity player, const protocol::Goodbye& farewell);
  /// False if that world would turn the player's token away.
  [[nodiscard]] bool may_go(Entity player, std::string_view world) const;
  /// The player is Leaving for another world, so its client gets no goodbye. Returns that client,
  /// or 0.
  ClientId let_go(Entity player);

  /// With a reason, no new player may join, no grace period runs out, players' commands are
  /// rejected, their input is dropped and services wait. An empty one ends that.
  void refuse_commands(std::string reason) { refusal_ = std::move(reason); }
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

  /// The connection of a player or a service, or 0.
  [[nodiscard]] ClientId client_of(Entity entity) const;
  [[nodiscard]] std::vector<ClientId> services() const;
  /// Those that have been admitted. Each that is due must now get a Prediction.
  std::vector<PredictingClient> take_predicting_clients();
  /// The players and services whose connections are in this range, which includes both ends.
  [[nodiscard]] std::map<ClientId, Entity> members(ClientId first, ClientId last) const;
  [[nodiscard]] std::size_t players() const { return records_.size() - services_; }

 private:
  // In admission.cpp. These throw ProtocolError.
  Entity enlist(const JoinRequest& request);
  Entity join(JoinRequest& request, const std::string& hash, const Entry* arrival);
  /// Adds to the new token.
  Entity resume(const JoinRequest& request, std::string& token);
  /// The player of a resume token, and the secret of the two that is its, if there is one.
  [[nodiscard]] std::pair<Entity, std::string> resumable(const JoinRequest& request) const;
  [[nodiscard]] bool stays(Entity player) const;
  void index_ticket(Entity player);
  /// Takes one who has gone out of the indices and the counts.
  void forget(Entity entity, const PlayerRecord& record);

  void serve_joins();
  void serve(Entity entity, PlayerRecord& record);
  void serve_commands(Entity entity, PlayerRecord& record);
  protocol::Answer answer(Entity entity, PlayerRecord& record, Inbox::Command command);
  void serve_input(Entity player, PlayerRecord& record);
  [[nodiscard]] LagBound lag_bound_of(const PlayerRecord& record) const;
  /// Returns whether it stays.
  bool review(Entity entity, PlayerRecord& record, std::uint64_t durable_tick);
  void send_answers(PlayerRecord& record);
  /// Ends its connection's part, with a goodbye if there is one.
  void release(PlayerRecord& record, std::optional<protocol::Goodbye> goodbye);
  [[nodiscard]] std::uint64_t tick() const { return simulation_->world().time().tick; }
  [[nodiscard]] std::uint64_t ticks_in(double seconds) const;

  Simulation* simulation_;
  PlayerQueues* queues_;
  Publisher* publisher_;
  PlayOptions options_;
  unsigned ticks_per_snapshot_;
  std::string refusal_;
  std::optional<protocol::Goodbye> dismissal_;
  bool joins_held_ = false;
  bool holds_admission_ = false;
  std::map<Entity, PlayerRecord> records_;
  std::size_t services_ = 0;
  std::unordered_map<std::string, Entity> by_account_;
  std::unordered_map<std::string, std::size_t> players_by_address_;
  /// By a ticket's hash. It may have entries that no longer count.
  std::unordered_map<std::string, Entity> by_ticket_;
  std::vector<Delivery> deliveries_;
  std::vector<Delivery> farewells_;
};

}  // namespace orrery::server
