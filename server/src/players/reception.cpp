#include "players/reception.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "simulation/door.hpp"

namespace orrery::server {

using protocol::Outcome;
using protocol::Reason;

Reception::Reception(Simulation& simulation, Lobby& lobby, Publisher& publisher,
                     PlayOptions options)
    : simulation_(&simulation),
      lobby_(&lobby),
      publisher_(&publisher),
      options_(std::move(options)) {
  Query<Entity, const Player, Including<Disabled>>(simulation.world())
      .each([this](Entity entity, const Player& player) {
        const Guest& guest = guests_[entity] = {.account = std::string(player.account.view()),
                                                .last_command = player.last_command,
                                                .away_since = tick()};
        if (!guest.account.empty()) {
          by_account_[guest.account] = entity;
        }
        index_ticket(entity);
      });
}

std::uint64_t Reception::ticks_in(double seconds) const {
  return static_cast<std::uint64_t>(std::ceil(seconds * simulation_->world().settings().tick_rate));
}

void Reception::before_tick() {
  for (Arrival& arrival : lobby_->take_arrivals(joins_per_tick)) {
    if (const std::scoped_lock lock(arrival.inbox->mutex); arrival.inbox->disconnected) {
      continue;
    }
    try {
      admit(arrival);
    } catch (const protocol::ProtocolError& error) {
      deliveries_.push_back(
          {.client = arrival.client, .goodbye = {{error.reason(), error.what()}}});
    }
  }
  for (auto& [entity, guest] : guests_) {
    if (guest.inbox) {
      serve(entity, guest);
    }
    if (!guest.inbox && !guest.service && stays(entity)) {
      guest.away_since = refusal_.empty() ? guest.away_since : tick();
      if (refusal_.empty() && tick() - guest.away_since >= ticks_in(options_.grace_seconds)) {
        simulation_->apply({.kind = Entry::Kind::leave, .who = entity});
      } else if (simulation_->world().get<Player>(entity).connected) {
        simulation_->apply({.kind = Entry::Kind::disconnect, .who = entity});
      }
    }
  }
}

// What a client sent before its connection ended is still applied.
void Reception::serve(Entity entity, Guest& guest) {
  serve_commands(entity, guest);
  if (!guest.service) {
    serve_input(entity, guest);
  }
  std::unique_lock lock(guest.inbox->mutex);
  const bool confirmed = guest.inbox->confirmed;
  const bool drained = guest.inbox->commands.empty();
  const bool leaving = guest.inbox->leaving && drained;
  const bool disconnected = guest.inbox->disconnected && drained;
  lock.unlock();

  Tickets& tickets = simulation_->door().tickets();
  if (const auto ticket = tickets.find(entity); confirmed && ticket != tickets.end()) {
    ticket->second.previous.clear();
  }
  if (leaving) {
    simulation_->apply({.kind = Entry::Kind::leave, .who = entity});
    release(guest, {{Reason::other, "the player has left"}});
  } else if (disconnected) {
    release(guest, std::nullopt);
  }
}

void Reception::serve_commands(Entity entity, Guest& guest) {
  if (guest.service && !refusal_.empty()) {
    return;
  }
  // A player may save up a second's worth. A service may not, or its burst would hold up the tick.
  const double rate = guest.service ? options_.service_rate : options_.command_rate;
  const double per_tick = rate / simulation_->world().settings().tick_rate;
  guest.allowance = std::min(guest.allowance + per_tick, 1 + (guest.service ? per_tick : rate));
  constexpr std::size_t most_bytes = std::size_t{4} << 20;
  for (std::size_t bytes = 0; guest.allowance >= 1 && bytes < most_bytes; --guest.allowance) {
    std::unique_lock lock(guest.inbox->mutex);
    if (guest.inbox->commands.empty()) {
      return;
    }
    Inbox::Command command = std::move(guest.inbox->commands.front());
    guest.inbox->commands.pop_front();
    guest.inbox->command_bytes -= command.bytes();
    lock.unlock();
    bytes += command.bytes();
    guest.unsent.push_back(answer(entity, guest, std::move(command)));
  }
}

protocol::Answer Reception::answer(Entity entity, Guest& guest, Inbox::Command command) {
  if (command.sequence <= guest.last_command) {
    const auto found =
        std::ranges::find(guest.answers, command.sequence, &protocol::Answer::sequence);
    return found != guest.answers.end()
               ? *found
               : protocol::Answer{command.sequence, Outcome::duplicate, tick()};
  }
  guest.last_command = command.sequence;
  if (guest.answers.size() == protocol::max_unanswered) {
    guest.answers.pop_front();
  }
  Entry entry{.kind = Entry::Kind::command, .who = entity, .sequence = command.sequence};
  entry.values.push_back(std::move(command.value));
  return guest.answers.emplace_back(
      refusal_.empty()
          ? simulation_->apply(entry)
          : protocol::Answer{entry.sequence, Outcome::rejected, tick() + 1, 0, refusal_});
}

void Reception::serve_input(Entity player, Guest& guest) {
  std::unique_lock lock(guest.inbox->mutex);
  std::optional<protocol::Input> input = guest.inbox->inputs.take(tick() + 1);
  std::string complaint = std::exchange(guest.inbox->complaint, {});
  lock.unlock();

  if (input && refusal_.empty()) {
    const protocol::Answer answer = simulation_->apply(
        {Entry::Kind::input, player, input->tick, input->seen, {}, {}, std::move(input->values)});
    if (answer.outcome == Outcome::accepted) {
      guest.input_set_at = tick();
    } else {
      complaint = answer.reason;
    }
  }
  if (guest.input_set_at && tick() - *guest.input_set_at >= ticks_in(input_hold_seconds)) {
    guest.input_set_at.reset();
    simulation_->apply({.kind = Entry::Kind::input, .who = player});
  }
  if (!complaint.empty()) {
    guest.unsent.push_back({0, Outcome::rejected, tick() + 1, 0, complaint});
  }
}

void Reception::after_tick(std::uint64_t durable_tick) {
  for (auto next = guests_.begin(); next != guests_.end();) {
    auto& [entity, guest] = *next;
    if (review(entity, guest, durable_tick)) {
      ++next;
      continue;
    }
    forget(entity, guest);
    next = guests_.erase(next);
  }
}

bool Reception::review(Entity entity, Guest& guest, std::uint64_t durable_tick) {
  const World& world = simulation_->world();
  const Reason reason = std::exchange(guest.is_new, false) ? Reason::refused : Reason::kicked;
  if (guest.service ? !world.has<Service>(entity) : !stays(entity)) {
    const auto* kick = world.find<Kick>(entity);
    release(guest, {{reason, kick != nullptr ? std::string(kick->reason.view())
                                             : "the world has removed it"}});
    return false;
  }
  if (const auto admission = guest.in_doubt(durable_tick)
                                 ? std::nullopt
                                 : std::exchange(guest.admission, std::nullopt)) {
    publisher_->seat(guest.client, entity);
    deliveries_.push_back({guest.client,
                           std::make_shared<const protocol::Frame>(protocol::encode(*admission)),
                           true});
  }
  return true;
}

void Reception::send_answers(Guest& guest) {
  for (std::span<protocol::Answer> rest = guest.unsent; !rest.empty();) {
    const auto part = rest.first(std::min(rest.size(), protocol::max_batch));
    deliveries_.push_back({guest.client, std::make_shared<const protocol::Frame>(protocol::encode(
                                             protocol::Answers{{part.begin(), part.end()}}))});
    rest = rest.subspan(part.size());
  }
  guest.unsent.clear();
}

void Reception::release(Guest& guest, std::optional<protocol::Goodbye> goodbye) {
  if (!guest.inbox) {
    return;
  }
  send_answers(guest);
  if (goodbye) {
    farewells_.push_back({.client = guest.client, .goodbye = std::move(goodbye)});
  }
  publisher_->seat(std::exchange(guest.client, 0), {});
  guest.inbox.reset();
  guest.admission.reset();
  guest.input_set_at.reset();
  guest.away_since = tick();
}

void Reception::take_deliveries(std::vector<Delivery>& deliveries) {
  for (auto& [entity, guest] : guests_) {
    send_answers(guest);
  }
  deliveries.insert(deliveries.begin(), std::make_move_iterator(deliveries_.begin()),
                    std::make_move_iterator(deliveries_.end()));
  std::ranges::move(farewells_, std::back_inserter(deliveries));
  deliveries_.clear();
  farewells_.clear();
}

ClientId Reception::client_of(Entity entity) const {
  const auto found = guests_.find(entity);
  return found != guests_.end() ? found->second.client : 0;
}

std::vector<ClientId> Reception::services() const {
  std::vector<ClientId> clients;
  for (const auto& [entity, guest] : guests_) {
    if (guest.service && guest.inbox) {
      clients.push_back(guest.client);
    }
  }
  return clients;
}

}  // namespace orrery::server
