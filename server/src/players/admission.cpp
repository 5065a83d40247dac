// Who gets in, and as whom.
//
// A resume token is a new secret followed by the one that was shown to get it. The second half
// counts only in a world that a crash has put back to before the first was issued.
#include <algorithm>

#include "base/secret.hpp"
#include "players/player_sessions.hpp"
#include "simulation/entry_applier.hpp"

namespace orrery::server {
namespace {

using protocol::ProtocolError;
using protocol::Reason;

constexpr std::size_t secret_bytes = 32;
constexpr std::size_t secret_digits = 2 * secret_bytes;

Entity entity_of(const protocol::Answer& answer) {
  if (answer.outcome != protocol::Outcome::accepted) {
    throw ProtocolError(answer.reason, Reason::refused);
  }
  return std::bit_cast<Entity>(answer.entity);
}

std::optional<protocol::Value> claims_value(protocol::Fields claims,
                                            std::span<const protocol::StructSchema> structs) {
  const auto type = protocol::find_struct(structs, protocol::Use::claims);
  if (!type) {
    return std::nullopt;
  }
  const auto& fields = structs[*type].fields;
  std::erase_if(claims, [&](const auto& claim) {
    return std::ranges::find(fields, claim.first, &protocol::FieldSchema::name) == fields.end();
  });
  try {
    return protocol::to_value({"", std::move(claims)}, protocol::Use::claims, structs);
  } catch (const std::invalid_argument& error) {
    throw ProtocolError(std::string("a claim does not fit: ") + error.what(), Reason::unauthorised);
  }
}

}  // namespace

bool PlayerSessions::knows(const JoinRequest& request) const {
  const auto known = by_account_.find(request.granted.subject);
  return (known != by_account_.end() && stays(known->second)) || resumable(request).first;
}

bool PlayerSessions::may_go(Entity player, std::string_view world) const {
  const auto found = records_.find(player);
  return found == records_.end() || covers(found->second.token_world, world);
}

void PlayerSessions::admit(JoinRequest& request, const Entry* arrival) {
  if (dismissal_) {
    throw ProtocolError(dismissal_->detail, dismissal_->reason);
  }
  const bool service = !request.join.service.empty();
  std::string token = service ? "" : random_hex(secret_bytes);
  Entity entity;
  if (service) {
    entity = enlist(request);
  } else if (request.join.resume.empty()) {
    entity = join(request, sha256_hex(token), arrival);
  } else if (arrival != nullptr) {
    const std::string shown = request.join.resume.substr(0, secret_digits);
    entity = join(request, sha256_hex(token) + sha256_hex(shown), arrival);
    token += shown;
  } else {
    entity = resume(request, token);
  }
  PlayerRecord& record = records_.at(entity);
  release(record, {{Reason::replaced, "another connection has taken its place"}});
  record.token_world = request.granted.world;
  record.client = request.client;
  record.inbox = std::move(request.inbox);
  record.admission = {entity.id(), token, record.last_command,
                      static_cast<std::uint32_t>(options_.grace_seconds * 1000)};
  if (!service) {
    index_ticket(entity);
  }
}

Entity PlayerSessions::enlist(const JoinRequest& request) {
  const Entity entity =
      entity_of(simulation_->apply({.kind = Entry::Kind::enlist, .name = request.join.service}));
  const std::uint64_t last = simulation_->world().get<Service>(entity).last_command;
  services_ +=
      records_.try_emplace(entity, PlayerRecord{.service = true, .last_command = last}).second ? 1U
                                                                                               : 0U;
  return entity;
}

Entity PlayerSessions::join(JoinRequest& request, const std::string& hash, const Entry* arrival) {
  const std::string& account = request.granted.subject;
  if (const auto known = by_account_.find(account);
      known != by_account_.end() && stays(known->second)) {
    return entity_of(
        simulation_->apply({.kind = Entry::Kind::resume, .who = known->second, .text = hash}));
  }
  if (!refusal_.empty()) {
    throw ProtocolError(refusal_, Reason::other);
  }
  if (players() >= options_.max_players) {
    throw ProtocolError(
        "the world is at its limit of " + std::to_string(options_.max_players) + " players",
        Reason::server_full);
  }
  const auto& [address, most] = request.origin;
  if (const auto own = players_by_address_.find(address);
      own != players_by_address_.end() && own->second >= most) {
    throw ProtocolError("the world is at its limit of " + std::to_string(most) +
                            " players from one address, with those that may yet come back",
                        Reason::server_full);
  }
  const auto& structs = simulation_->applier().structs();
  Entry entry = arrival != nullptr ? *arrival : Entry{.kind = Entry::Kind::join};
  entry.name = account;
  entry.text = hash;
  // One that comes from another world has its own already, and its client may not know this
  // world's.
  if (const auto& payload = request.join.payload; payload && entry.lease.origin.empty()) {
    // Or a player could write its own claims.
    if (payload->type != protocol::find_struct(structs, protocol::Use::join)) {
      throw ProtocolError("that is not this world's join payload", Reason::refused);
    }
    entry.values.push_back(*payload);
  }
  if (auto claims = claims_value(std::move(request.granted.claims), structs)) {
    entry.values.push_back(std::move(*claims));
  }
  const Entity player = entity_of(simulation_->apply(entry));
  records_[player] = {
      .account = account, .address = address, .last_command = entry.sequence, .is_new = true};
  ++players_by_address_[address];
  if (!account.empty()) {
    by_account_[account] = player;
  }
  return player;
}

std::pair<Entity, std::string> PlayerSessions::resumable(const JoinRequest& request) const {
  const std::string& shown = request.join.resume;
  const Tickets& tickets = simulation_->applier().tickets();
  for (std::size_t start = 0; start < std::min(shown.size(), 2 * secret_digits);
       start += secret_digits) {
    const std::string secret = shown.substr(start, secret_digits);
    const std::string hash = sha256_hex(secret);
    const auto found = by_ticket_.find(hash);
    const auto ticket = tickets.find(found != by_ticket_.end() ? found->second : Entity{});
    if (ticket != tickets.end() &&
        (ticket->second.current == hash || ticket->second.previous == hash) &&
        stays(ticket->first) && records_.at(ticket->first).account == request.granted.subject) {
      return {ticket->first, secret};
    }
  }
  return {};
}

Entity PlayerSessions::resume(const JoinRequest& request, std::string& token) {
  const auto [player, secret] = resumable(request);
  if (!player) {
    throw nothing_to_resume();
  }
  const Entry entry{
      .kind = Entry::Kind::resume, .who = player, .text = sha256_hex(token) + sha256_hex(secret)};
  token += secret;
  return entity_of(simulation_->apply(entry));
}

bool PlayerSessions::stays(Entity player) const {
  const World& world = simulation_->world();
  return records_.contains(player) && world.has<Player>(player) && !world.has<Leaving>(player);
}

void PlayerSessions::forget(Entity entity, const PlayerRecord& record) {
  if (const auto known = by_account_.find(record.account);
      known != by_account_.end() && known->second == entity) {
    by_account_.erase(known);
  }
  if (record.address && --players_by_address_[*record.address] == 0) {
    players_by_address_.erase(*record.address);
  }
  services_ -= record.service ? 1U : 0U;
}

void PlayerSessions::index_ticket(Entity player) {
  const Tickets& tickets = simulation_->applier().tickets();
  if (by_ticket_.size() > 64 + (4 * tickets.size())) {
    std::erase_if(by_ticket_, [&](const auto& entry) {
      const auto ticket = tickets.find(entry.second);
      return ticket == tickets.end() ||
             (ticket->second.current != entry.first && ticket->second.previous != entry.first);
    });
  }
  if (const auto ticket = tickets.find(player); ticket != tickets.end()) {
    by_ticket_[ticket->second.current] = player;
    by_ticket_[ticket->second.previous] = player;
  }
}

}  // namespace orrery::server
