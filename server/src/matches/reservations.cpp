#include "matches/reservations.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <orrery/ecs/error.hpp>

#include "base/json.hpp"
#include "base/secret.hpp"
#include "base/spelling.hpp"
#include "base/world_name.hpp"
#include "matches/account_name.hpp"

namespace orrery::server {
namespace {

/// Half of a ticket's life is left for its client.
constexpr auto time_to_open = ticket_lifetime / 2;

std::string text_in(const Json& body, const std::string& key) {
  const Json value = body.value(key, Json(""));
  return value.is_string() ? value.get<std::string>() : throw Error(key + " must be text");
}

std::vector<std::string> accounts_in(const Json& body, const QueueRule& queue) {
  const Json list = body.value("accounts", Json());
  if (!list.is_array() || list.empty() || list.size() > queue.max_players) {
    throw Error(fmt::format(
        R"(accounts must be a list of 1 to {} names, with "" for a seat that anyone may take)",
        queue.max_players));
  }
  std::vector<std::string> accounts;
  for (const Json& item : list) {
    const auto* name = item.get_ptr<const std::string*>();
    if (name == nullptr || !is_account_name(*name)) {
      throw Error(bad_account_name);
    }
    accounts.push_back(*name);
  }
  return accounts;
}

}  // namespace

void Reservations::take(const std::shared_ptr<AdminTask>& task) {
  using namespace std::string_view_literals;
  const Json body = parse_object(task->request().body);
  constexpr std::array keys{"queue"sv, "accounts"sv, "world"sv};
  for (const auto& [key, value] : body.items()) {
    if (std::ranges::find(keys, key) == keys.end()) {
      throw Error(unknown_name("key", key.substr(0, 100), keys));
    }
  }
  const QueueRule* queue = cluster_->matchmaker().queue_named(text_in(body, "queue"));
  if (queue == nullptr) {
    throw Refusal(404, "there is no queue of that name");
  }
  const std::string world = text_in(body, "world");
  if (!world.empty() && queue_of(world) != queue->name) {
    throw Refusal(404, "that world is no match of this queue");
  }
  if (pending_.size() >= max_waiting) {
    throw Refusal(503, "too many reservations are waiting");
  }
  Pending pending{task, {}, Clock::now() + time_to_open};
  std::vector<ReservedSeat> seats;
  for (const std::string& account : accounts_in(body, *queue)) {
    pending.seats.push_back({account, random_hex(16)});
    seats.push_back({account, sha256_hex(pending.seats.back().ticket)});
  }
  pending.world = world;
  pending.reserved = cluster_->store().ask([queue, world, seats](Database& store) {
    return reserve_seats(store, *queue, world, seats);
  });
  pending_.push_back(std::move(pending));
}

std::optional<AdminReply> Reservations::advance(Pending& pending) {
  if (is_ready(pending.reserved)) {
    const bool named = !pending.world.empty();
    pending.world = pending.reserved.get();
    if (pending.world.empty()) {
      throw named ? Refusal(409, "that match is full, locked or over")
                  : Refusal(503, "no server has room for another match");
    }
  } else if (!is_ready(pending.found)) {
    return std::nullopt;
  } else if (const Whereabouts found = pending.found.get();
             found.state == Whereabouts::State::running) {
    Json answer{{"world", pending.world},
                {"host", found.address.host},
                {"port", found.address.port},
                {"http_port", found.address.http_port},
                {"url", found.address.url}};
    for (const Seat& seat : pending.seats) {
      answer["seats"].push_back({{"account", seat.account}, {"ticket", seat.ticket}});
    }
    return AdminReply{201, to_text(answer)};
  } else if (found.state != Whereabouts::State::opening || Clock::now() > pending.give_up_at) {
    throw Refusal(503, "the match could not be opened: " +
                           (found.problem.empty() ? "its server is down or slow" : found.problem));
  }
  pending.found =
      cluster_->store().ask([world = pending.world, server = cluster_->id()](Database& store) {
        return find_world(store, world, server);
      });
  return std::nullopt;
}

bool Reservations::look() {
  const std::size_t before = pending_.size();
  for (auto next = pending_.begin(); next != pending_.end();) {
    std::optional<AdminReply> reply;
    try {
      reply = advance(*next);
    } catch (const Refusal& refusal) {
      reply = refusal.reply();
    } catch (const StoreError& error) {
      reply = Refusal(503, std::string("the store cannot be reached: ") + error.what()).reply();
    }
    if (reply) {
      next->task->finish(std::move(*reply));
    }
    next = reply ? pending_.erase(next) : std::next(next);
  }
  return pending_.size() != before;
}

}  // namespace orrery::server
