#include "store/queues.hpp"

#include <algorithm>

#include "base/secret.hpp"
#include "base/world_name.hpp"

namespace orrery::server {
namespace {

/// In one round. Those behind them move up as they are seated.
constexpr std::size_t most_waiters = 10'000;
constexpr std::size_t most_open_matches = 1000;

std::string new_match_name(const QueueRule& queue) {
  return match_name(queue.name, random_hex(match_name_digits / 2));
}

std::int64_t ticket_expiry(Database& store) {
  return store.now() + std::chrono::milliseconds(ticket_lifetime).count();
}

void set_problem(Database& store, const std::string& hash, TicketProblem problem) {
  store.run("UPDATE orrery_tickets SET problem = $2, world = '' WHERE hash = $1", hash,
            static_cast<int>(problem));
}

std::size_t seats_left(const SqlRow& row, std::size_t column) {
  return static_cast<std::size_t>(std::max<std::int64_t>(row.number<std::int64_t>(column), 0));
}

/// Takes a world's name or a private match's code, and gives even one that is full or locked.
std::vector<OpenMatch> matches_named(Database& store, const std::string& queue,
                                     const std::string& world, const std::string& code) {
  std::vector<OpenMatch> found;
  for (const SqlRow& row : store.run(
           "SELECT name, code, (1 - locked) * (capacity - players - "
           "(SELECT count(*) FROM orrery_tickets WHERE world = name "
           "AND (expires = 0 OR expires > $4))) "
           "FROM orrery_worlds JOIN orrery_servers s ON id = server "
           "WHERE queue = $1 AND (name = $2 OR (code <> '' AND code = $3)) AND s.expires > $4",
           queue, world, code, store.now())) {
    found.push_back({row.text(0), row.text(1), seats_left(row, 2)});
  }
  return found;
}

std::vector<OpenMatch> open_matches(Database& store, const std::string& queue,
                                    std::span<const Waiter> waiters) {
  std::map<std::string, OpenMatch> by_name;
  for (const ListedMatch& match : list_matches(store, queue, most_open_matches)) {
    by_name[match.world] = {match.world, "", match.capacity - match.players};
  }
  for (const Waiter& waiter : waiters) {
    if (!waiter.wanted.empty() || !waiter.code.empty()) {
      for (const OpenMatch& match : matches_named(store, queue, waiter.wanted, waiter.code)) {
        by_name[match.world] = match;
      }
    }
  }
  std::vector<OpenMatch> open;
  open.reserve(by_name.size());
  for (auto& [name, match] : by_name) {
    open.push_back(std::move(match));
  }
  return open;
}

/// Takes back the seats in worlds that will not open, and forgets the clients of dead servers.
void review_tickets(Database& store, const std::string& queue) {
  const std::int64_t now = store.now();
  store.run(
      "DELETE FROM orrery_tickets WHERE queue = $1 AND expires = 0 AND server NOT IN "
      "(SELECT id FROM orrery_servers WHERE expires > $2)",
      queue, now);
  store.run(
      "UPDATE orrery_tickets SET problem = $2, world = '' WHERE queue = $1 AND expires = 0 "
      "AND world <> '' AND EXISTS (SELECT 1 FROM orrery_worlds WHERE name = world "
      "AND state = 'failed')",
      queue, static_cast<int>(TicketProblem::not_opened));
  store.run(
      "UPDATE orrery_tickets SET world = '' WHERE queue = $1 AND expires = 0 AND world <> '' "
      "AND NOT EXISTS (SELECT 1 FROM orrery_worlds w JOIN orrery_servers s ON s.id = w.server "
      "WHERE w.name = orrery_tickets.world AND s.expires > $2)",
      queue, now);
}

}  // namespace

void add_ticket(Database& store, const std::string& server, const std::string& queue,
                const std::string& account, const Waiter& waiter, bool code_may_be_new) {
  // Tickets first, because another server may be turning them into a match just now.
  const auto someone_waits = [&] {
    return !store
                .run(
                    "SELECT 1 FROM orrery_tickets WHERE world = '' AND queue = $1 AND code = $2 "
                    "AND problem = 0",
                    queue, waiter.code)
                .empty();
  };
  const bool code_is_known = waiter.code.empty() || code_may_be_new || someone_waits() ||
                             !matches_named(store, queue, "", waiter.code).empty();
  if (!account.empty() && code_is_known) {
    store.run(
        "UPDATE orrery_tickets SET problem = $2, world = '' WHERE account <> '' AND account = $1 "
        "AND expires = 0",
        account, static_cast<int>(TicketProblem::replaced));
  }
  store.run(
      "INSERT INTO orrery_tickets (hash, queue, account, server, since, party, party_size, code, "
      "wanted, problem) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
      waiter.ticket, queue, account, server, store.now(), waiter.party, waiter.party_size,
      waiter.code, waiter.wanted,
      static_cast<int>(code_is_known ? TicketProblem::none : TicketProblem::no_such_code));
}

void remove_ticket(Database& store, const std::string& hash) {
  store.run("DELETE FROM orrery_tickets WHERE hash = $1", hash);
}

void remove_tickets_of_forerunners(Database& store, const std::string& server) {
  store.run(
      "DELETE FROM orrery_tickets WHERE expires = 0 AND server IN (SELECT other.id FROM "
      "orrery_servers other JOIN orrery_servers own ON other.id <> own.id AND other.host = "
      "own.host "
      "AND other.port = own.port AND other.url = own.url WHERE own.id = $1)",
      server);
}

std::map<std::string, TicketState> tickets_at(Database& store, const std::string& server) {
  std::map<std::string, TicketState> tickets;
  for (const SqlRow& row : store.run(
           "SELECT hash, world, expires, problem FROM orrery_tickets WHERE server = $1", server)) {
    tickets[row.text(0)] = {row.text(1), row.number(2) != 0,
                            static_cast<TicketProblem>(row.number<std::uint8_t>(3))};
  }
  return tickets;
}

bool issue_ticket(Database& store, const std::string& hash, const std::string& world) {
  return !store
              .run(
                  "UPDATE orrery_tickets SET expires = $3 WHERE hash = $1 AND world = $2 "
                  "RETURNING hash",
                  hash, world, ticket_expiry(store))
              .empty();
}

std::map<std::string, std::size_t> make_matches(Database& store, const QueueRule& queue) {
  lock_name(store, "queue " + queue.name);
  review_tickets(store, queue.name);
  std::vector<Waiter> waiters;
  std::map<std::string, std::size_t> waiting;
  for (const SqlRow& row :
       store.run("SELECT hash, party, party_size, code, wanted FROM orrery_tickets "
                 "WHERE world = '' AND queue = $1 AND problem = 0 ORDER BY since, hash LIMIT $2",
                 queue.name, most_waiters)) {
    waiters.push_back({row.text(0), row.text(1), row.number(2), row.text(3), row.text(4)});
    ++waiting[waiters.back().code];
  }
  if (waiters.empty()) {
    return waiting;
  }
  SeatingPlan plan = plan_seating(queue, waiters, open_matches(store, queue.name, waiters));
  std::vector<ServerRow> servers = servers_with_room(store, queue.name);
  for (Seating& seating : plan.seatings) {
    if (seating.world.empty()) {
      seating.world = new_match_name(queue);
      if (!order_world(store, servers, {seating.world, "", seating.code, queue.max_players})) {
        continue;
      }
    }
    for (const std::string& hash : seating.tickets) {
      store.run("UPDATE orrery_tickets SET world = $2 WHERE hash = $1 AND problem = 0", hash,
                seating.world);
    }
  }
  for (const std::string& hash : plan.turned_away) {
    set_problem(store, hash, TicketProblem::no_seat);
  }
  return waiting;
}

std::vector<ListedMatch> list_matches(Database& store, const std::string& queue, std::size_t most) {
  std::vector<ListedMatch> matches;
  for (const SqlRow& row :
       store.run("SELECT name, taken, capacity FROM (SELECT name, capacity, players + "
                 "(SELECT count(*) FROM orrery_tickets WHERE world = name "
                 "AND (expires = 0 OR expires > $2)) AS taken "
                 "FROM orrery_worlds JOIN orrery_servers s ON id = server "
                 "WHERE queue = $1 AND locked = 0 AND players < capacity AND code = '' "
                 "AND state <> 'unready' AND s.expires > $2) AS matches "
                 "WHERE taken < capacity ORDER BY taken DESC, name LIMIT $3",
                 queue, store.now(), most)) {
    matches.push_back({row.text(0), row.number(1), row.number(2)});
  }
  return matches;
}

std::string reserve_seats(Database& store, const QueueRule& queue, std::string world,
                          std::span<const ReservedSeat> seats) {
  lock_name(store, "queue " + queue.name);
  if (world.empty()) {
    world = new_match_name(queue);
    std::vector<ServerRow> servers = servers_with_room(store, queue.name);
    if (!order_world(store, servers,
                     {.name = world, .capacity = queue.max_players, .exclusive = true})) {
      return {};
    }
  } else if (const std::vector<OpenMatch> found = matches_named(store, queue.name, world, "");
             found.empty() || found.front().free_seats < seats.size()) {
    return {};
  }
  for (const ReservedSeat& seat : seats) {
    store.run(
        "INSERT INTO orrery_tickets (hash, queue, account, world, expires) "
        "VALUES ($1, $2, $3, $4, $5)",
        seat.hash, queue.name, seat.account, world, ticket_expiry(store));
  }
  return world;
}

}  // namespace orrery::server
