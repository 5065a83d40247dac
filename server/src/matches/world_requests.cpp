#include "matches/world_requests.hpp"

#include <sstream>

#include <orrery/protocol/printable.hpp>

#include "base/json.hpp"
#include "base/secret.hpp"
#include "base/world_name.hpp"

namespace orrery::server {
namespace {

/// Throws Error.
WorldOrder order_for(const matches::OpenWorld& wish) {
  const std::string name(wish.name.view());
  if (!name.empty() && !is_world_name(name)) {
    throw Error("a world's name has 1 to 64 of the characters A-Z, a-z, 0-9, - and _");
  }
  Json request = Json::object();
  if (!wish.scene.view().empty()) {
    request["scene"] = wish.scene.view();
  }
  std::istringstream words{std::string(wish.set.view())};
  for (std::string word; words >> word;) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) {
      throw Error("expected PARAM=VALUE, and found '" + word + "'");
    }
    request["set"][word.substr(0, equals)] = word.substr(equals + 1);
  }
  return {name.empty() ? match_name(instance_prefix, random_hex(match_name_digits / 2)) : name,
          to_text(request)};
}

}  // namespace

WorldRequests::WorldRequests(MatchContext context, AccountWriter& writer)
    : context_(context),
      writer_(&writer),
      travellers_(context.world()),
      openers_(context.world()) {}

void WorldRequests::serve(TimePoint now) {
  for (auto next = transfers_.begin(); next != transfers_.end();) {
    const bool answered = is_ready(next->second.answer);
    if (answered) {
      finish_transfer(next->first, next->second);
    }
    next = answered ? transfers_.erase(next) : std::next(next);
  }
  if (!travellers_.empty()) {
    for (const Entity player : travellers_.entities()) {
      begin_transfer(player);
    }
  }
  if (!openers_.empty()) {
    for (const Entity entity : openers_.entities()) {
      begin_opening(entity);
    }
  }
  for (auto next = openings_.begin(); next != openings_.end();) {
    next = advance(next->first, next->second, now) ? openings_.erase(next) : std::next(next);
  }
}

void WorldRequests::begin_transfer(Entity player) {
  if (transfers_.contains(player) || transfers_.size() >= max_transfers) {
    return;
  }
  const std::string world(context_.world().get<matches::Transfer>(player).world.view());
  const auto find = [to = protocol::printable(world),
                     from = protocol::printable(context_.state->name),
                     server = context_.cluster->id(),
                     guest = !context_.rules()->ledger().rows.contains(player)](Database& store) {
    Route route{find_world(store, to, server)};
    if (guest && route.world.takes_transfers) {
      route.guest_lease = lease_guest(store, server, from);
    }
    return route;
  };
  transfers_[player] = {world, context_.cluster->store().ask(find)};
}

void WorldRequests::finish_transfer(Entity player, Transfer& transfer) {
  const auto* wish = context_.world().find<matches::Transfer>(player);
  const bool stands = wish != nullptr && wish->world.view() == transfer.world &&
                      !context_.world().has<Leaving>(player);
  std::string problem = "the store is away";
  Route route;
  try {
    route = transfer.answer.get();
    problem = stands ? depart(player, transfer.world, route) : "it is no longer wanted";
  } catch (const StoreError&) {  // NOLINT(bugprone-empty-catch): that is the problem above.
  }
  if (!problem.empty() && stands) {
    context_.simulation->apply({.kind = Entry::Kind::stay, .who = player, .text = problem});
  }
  if (!problem.empty() && route.guest_lease) {
    context_.cluster->store().ask(
        [lease = *route.guest_lease](Database& store) { drop_lease(store, lease); });
  }
}

std::string WorldRequests::depart(Entity player, const std::string& world, const Route& route) {
  if (world == context_.state->name) {
    return "the player is in that world already";
  }
  if (route.world.state != Whereabouts::State::running) {
    return "no world named '" + protocol::printable(world) + "' is running";
  }
  if (!route.world.takes_transfers) {
    return "that world takes no transfers: its module lacks matches::install";
  }
  if (!context_.sessions->may_go(player, world)) {
    return "the player's token is not for that world";
  }
  const auto& [current, previous] = context_.simulation->applier().tickets()[player];
  Entry entry{
      .kind = Entry::Kind::depart, .who = player, .name = world, .text = current + previous};
  if (route.guest_lease) {
    entry.lease = {route.guest_lease->holder, route.guest_lease->fence};
  } else if (!context_.rules()->ledger().rows.contains(player)) {
    return "the player has no lease";
  }
  if (const protocol::Answer answer = context_.simulation->apply(entry);
      answer.outcome != protocol::Outcome::accepted) {
    return answer.reason;
  }
  writer_->expect_departure(player, context_.sessions->let_go(player),
                            context_.cluster->route_to(route.world));
  return {};
}

void WorldRequests::begin_opening(Entity entity) {
  if (openings_.contains(entity) || openings_.size() >= max_openings) {
    return;
  }
  try {
    openings_.emplace(entity, Opening{order_for(context_.world().get<matches::OpenWorld>(entity))});
  } catch (const Error& error) {
    answer(entity, "", error.what());
  }
}

bool WorldRequests::advance(Entity entity, Opening& opening, TimePoint now) {
  if (!context_.world().has<matches::OpenWorld>(entity)) {
    return true;
  }
  if (!opening.answer.valid() && now >= opening.ask_at) {
    opening.answer = context_.cluster->store().ask(
        [order = opening.order, server = context_.cluster->id()](Database& store) {
          return find_or_order(store, order, server);
        });
  }
  if (!is_ready(opening.answer)) {
    return false;
  }
  opening.ask_at = now + MatchContext::retry;
  Whereabouts found{.state = Whereabouts::State::failed, .problem = "the store is away"};
  try {
    found = opening.answer.get();
  } catch (const StoreError&) {  // NOLINT(bugprone-empty-catch): that is the problem above.
  }
  if (found.state == Whereabouts::State::opening) {
    return false;
  }
  answer(entity, found.state == Whereabouts::State::running ? opening.order.name : "",
         found.problem);
  return true;
}

void WorldRequests::answer(Entity entity, const std::string& name,
                           const std::string& problem) const {
  if (!problem.empty()) {
    context_.log->warn("a world that a system asked for was not opened: " + problem);
  }
  context_.simulation->apply(
      {.kind = Entry::Kind::opened, .who = entity, .name = name, .text = problem});
}

}  // namespace orrery::server
