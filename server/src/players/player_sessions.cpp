#include "players/player_sessions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "simulation/entry_applier.hpp"

namespace orrery::server {

using protocol::Outcome;
using protocol::Reason;

PlayerSessions::PlayerSessions(Simulation& simulation, PlayerQueues& queues, Publisher& publisher,
                               PlayOptions options, unsigned ticks_per_snapshot)
    : simulation_(&simulation),
      queues_(&queues),
      publisher_(&publisher),
      options_(std::move(options)),
      ticks_per_snapshot_(ticks_per_snapshot) {
  Query<Entity, const Player, Including<Disabled>>(simulation.world())
      .each([this](Entity entity, const Player& player) {
        const PlayerRecord& record =
            records_[entity] = {.account = std::string(player.account.view()),
                                .last_command = player.last_command,
                                .away_since = tick()};
        if (!record.account.empty()) {
          by_account_[record.account] = entity;
        }
        index_ticket(entity);
      });
}

std::uint64_t PlayerSessions::ticks_in(double seconds) const {
  return static_cast<std::uint64_t>(std::ceil(seconds * simulation_->world().settings().tick_rate));
}

void PlayerSessions::serve_joins() {
  for (JoinRequest& request : queues_->take_join_requests(joins_held_ ? 0 : joins_per_tick)) {
    if (const std::scoped_lock lock(request.inbox->mutex); request.inbox->disconnected) {
      continue;
    }
    try {
      if (!screen || !request.join.service.empty() || knows(request) || !screen(request)) {
        admit(request);
      }
    } catch (const protocol::ProtocolError& error) {
      deliveries_.push_back(
          {.client = request.client, .goodbye = {{error.reason(), error.what()}}});
    }
  }
}

void PlayerSessions::before_tick() {
  serve_joins();
  for (auto& [entity, record] : records_) {
    if (record.inbox) {
      serve(entity, record);
    }
    if (dismissal_ && stays(entity)) {
      simulation_->apply({.kind = Entry::Kind::leave, .who = entity});
    } else if (!record.inbox && !record.service && stays(entity)) {
      record.away_since = refusal_.empty() ? record.away_since : tick();
      if (refusal_.empty() && tick() - record.away_since >= ticks_in(options_.grace_seconds)) {
        simulation_->apply({.kind = Entry::Kind::leave, .who = entity});
      } else if (simulation_->world().get<Player>(entity).connected) {
        simulation_->apply({.kind = Entry::Kind::disconnect, .who = entity});
      }
    }
  }
}

bool PlayerSessions::expel(Entity player, const protocol::Goodbye& farewell) {
  if (!stays(player)) {
    return false;
  }
  records_.at(player).farewell = farewell;
  simulation_->apply({.kind = Entry::Kind::leave, .who = player});
  return true;
}

ClientId PlayerSessions::let_go(Entity player) {
  PlayerRecord& record = records_.at(player);
  record.departing = true;
  return record.client;
}

// What a client sent before its connection ended is still applied.
void PlayerSessions::serve(Entity entity, PlayerRecord& record) {
  serve_commands(entity, record);
  if (!record.service) {
    serve_input(entity, record);
  }
  std::unique_lock lock(record.inbox->mutex);
  const bool confirmed = record.inbox->confirmed;
  const bool drained = record.inbox->commands.empty();
  const bool leaving = record.inbox->leaving && drained;
  const bool disconnected = record.inbox->disconnected && drained;
  lock.unlock();

  Tickets& tickets = simulation_->applier().tickets();
  if (const auto ticket = tickets.find(entity); confirmed && ticket != tickets.end()) {
    ticket->second.previous.clear();
  }
  if (leaving) {
    simulation_->apply({.kind = Entry::Kind::leave, .who = entity});
    release(record, {{Reason::other, "the player has left"}});
  } else if (disconnected) {
    release(record, std::nullopt);
  }
}

void PlayerSessions::serve_commands(Entity entity, PlayerRecord& record) {
  if (record.service && !refusal_.empty()) {
    return;
  }
  // A player may save up a second's worth. A service may not, or its burst would hold up the tick.
  const double rate = record.service ? options_.service_rate : options_.command_rate;
  const double per_tick = rate / simulation_->world().settings().tick_rate;
  record.allowance = std::min(record.allowance + per_tick, 1 + (record.service ? per_tick : rate));
  constexpr std::size_t most_bytes = std::size_t{4} << 20;
  for (std::size_t bytes = 0; record.allowance >= 1 && bytes < most_bytes; --record.allowance) {
    std::unique_lock lock(record.inbox->mutex);
    if (record.inbox->commands.empty()) {
      return;
    }
    Inbox::Command command = std::move(record.inbox->commands.front());
    record.inbox->commands.pop_front();
    record.inbox->command_bytes -= command.bytes();
    lock.unlock();
    bytes += command.bytes();
    record.unsent.push_back(answer(entity, record, std::move(command)));
  }
}

protocol::Answer PlayerSessions::answer(Entity entity, PlayerRecord& record,
                                        Inbox::Command command) {
  if (command.sequence <= record.last_command) {
    const auto found =
        std::ranges::find(record.answers, command.sequence, &protocol::Answer::sequence);
    return found != record.answers.end()
               ? *found
               : protocol::Answer{command.sequence, Outcome::duplicate, tick()};
  }
  record.last_command = command.sequence;
  if (record.answers.size() == protocol::max_unanswered) {
    record.answers.pop_front();
  }
  if (!record.service && refusal_.empty()) {
    lag_bound_of(record).renew(entity);
  }
  Entry entry{.kind = Entry::Kind::command, .who = entity, .sequence = command.sequence};
  entry.values.push_back(std::move(command.value));
  return record.answers.emplace_back(
      refusal_.empty()
          ? simulation_->apply(entry)
          : protocol::Answer{entry.sequence, Outcome::rejected, tick() + 1, 0, refusal_});
}

void PlayerSessions::serve_input(Entity player, PlayerRecord& record) {
  std::unique_lock lock(record.inbox->mutex);
  std::optional<protocol::Input> input = record.inbox->inputs.take(tick() + 1);
  std::string complaint = std::exchange(record.inbox->complaint, {});
  lock.unlock();

  if (input && refusal_.empty()) {
    const protocol::Answer answer = lag_bound_of(record).apply_input(player, std::move(*input));
    if (answer.outcome == Outcome::accepted) {
      record.input_set_at = tick();
    } else {
      complaint = answer.reason;
    }
  }
  if (record.input_set_at && tick() - *record.input_set_at >= ticks_in(input_hold_seconds)) {
    record.input_set_at.reset();
    simulation_->apply({.kind = Entry::Kind::input, .who = player});
  }
  if (!complaint.empty()) {
    record.unsent.push_back({0, Outcome::rejected, tick() + 1, 0, complaint});
  }
}

LagBound PlayerSessions::lag_bound_of(const PlayerRecord& record) const {
  const std::scoped_lock lock(record.inbox->mutex);
  return {*simulation_, record.inbox->round_trip_seconds, ticks_per_snapshot_};
}

void PlayerSessions::after_tick(std::uint64_t durable_tick) {
  holds_admission_ = false;
  for (auto next = records_.begin(); next != records_.end();) {
    auto& [entity, record] = *next;
    if (review(entity, record, durable_tick)) {
      ++next;
      continue;
    }
    forget(entity, record);
    next = records_.erase(next);
  }
}

bool PlayerSessions::review(Entity entity, PlayerRecord& record, std::uint64_t durable_tick) {
  const World& world = simulation_->world();
  const Reason reason = std::exchange(record.is_new, false) ? Reason::refused : Reason::kicked;
  if (record.service ? !world.has<Service>(entity) : !stays(entity)) {
    const auto* kick = world.find<Kick>(entity);
    const protocol::Goodbye goodbye =
        kick != nullptr ? protocol::Goodbye{reason, std::string(kick->reason.view())}
                        : record.farewell.value_or(dismissal_.value_or(
                              protocol::Goodbye{reason, "the world has removed it"}));
    release(record, record.departing ? std::nullopt : std::optional(goodbye));
    return false;
  }
  if (const auto admission = record.in_doubt(durable_tick)
                                 ? std::nullopt
                                 : std::exchange(record.admission, std::nullopt)) {
    publisher_->seat(record.client, entity);
    deliveries_.push_back({record.client,
                           std::make_shared<const protocol::Frame>(protocol::encode(*admission)),
                           true});
  }
  holds_admission_ |= record.admission.has_value();
  return true;
}

void PlayerSessions::send_answers(PlayerRecord& record) {
  for (std::span<protocol::Answer> rest = record.unsent; !rest.empty();) {
    const auto part = rest.first(std::min(rest.size(), protocol::max_batch));
    deliveries_.push_back({record.client, std::make_shared<const protocol::Frame>(protocol::encode(
                                              protocol::Answers{{part.begin(), part.end()}}))});
    rest = rest.subspan(part.size());
  }
  record.unsent.clear();
}

void PlayerSessions::release(PlayerRecord& record, std::optional<protocol::Goodbye> goodbye) {
  if (!record.inbox) {
    return;
  }
  send_answers(record);
  if (goodbye) {
    farewells_.push_back({.client = record.client, .goodbye = std::move(goodbye)});
  }
  publisher_->seat(std::exchange(record.client, 0), {});
  record.inbox.reset();
  record.admission.reset();
  record.input_set_at.reset();
  record.away_since = tick();
}

void PlayerSessions::take_deliveries(std::vector<Delivery>& deliveries) {
  for (auto& [entity, record] : records_) {
    send_answers(record);
  }
  deliveries.insert(deliveries.begin(), std::make_move_iterator(deliveries_.begin()),
                    std::make_move_iterator(deliveries_.end()));
  std::ranges::move(farewells_, std::back_inserter(deliveries));
  deliveries_.clear();
  farewells_.clear();
}

ClientId PlayerSessions::client_of(Entity entity) const {
  const auto found = records_.find(entity);
  return found != records_.end() ? found->second.client : 0;
}

std::vector<ClientId> PlayerSessions::services() const {
  std::vector<ClientId> clients;
  for (const auto& [entity, record] : records_) {
    if (record.service && record.inbox) {
      clients.push_back(record.client);
    }
  }
  return clients;
}

std::vector<PredictingClient> PlayerSessions::take_predicting_clients() {
  std::vector<PredictingClient> clients;
  for (const auto& [entity, record] : records_) {
    if (record.inbox && !record.admission) {
      const std::scoped_lock lock(record.inbox->mutex);
      if (record.inbox->predicts) {
        clients.push_back({record.client, entity,
                           std::exchange(record.inbox->prediction_due, false),
                           record.inbox->wants_states});
      }
    }
  }
  return clients;
}

std::map<ClientId, Entity> PlayerSessions::members(ClientId first, ClientId last) const {
  std::map<ClientId, Entity> found;
  for (const auto& [entity, record] : records_) {
    if (record.inbox && record.client >= first && record.client <= last) {
      found[record.client] = entity;
    }
  }
  return found;
}

}  // namespace orrery::server
