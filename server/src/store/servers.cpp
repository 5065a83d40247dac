#include "store/servers.hpp"

#include <algorithm>
#include <map>

#include <orrery/protocol/printable.hpp>

#include "base/world_name.hpp"

namespace orrery::server {
namespace {

constexpr std::int64_t hour_ms = 3'600'000;
/// For whoever ordered a world to learn that it has failed.
constexpr std::int64_t failure_kept_ms = 5000;

/// They are what this server had under its ids before a restart.
void forget_dead_namesakes(Database& store, const std::string& name) {
  store.run(
      "DELETE FROM orrery_worlds WHERE name = $1 AND server IN "
      "(SELECT id FROM orrery_servers WHERE expires <= $2)",
      name, store.now());
}

void add_world(Database& store, const std::string& server, const WorldRow& world) {
  if (is_match_name(world.name)) {
    store.run("UPDATE orrery_worlds SET server = $1 WHERE name = $2", server, world.name);
  }
  forget_dead_namesakes(store, world.name);
  store.run(
      "INSERT INTO orrery_worlds (name, server, state) VALUES ($1, $2, 'unready') "
      "ON CONFLICT DO NOTHING",
      world.name, server);
}

/// For a world that is ordered of the server. False if it has none.
bool take_room(Database& store, const std::string& server, std::size_t load) {
  return !store
              .run(
                  "UPDATE orrery_servers SET load = load + $2, room = room - 1 "
                  "WHERE id = $1 AND room > 0 RETURNING id",
                  server, load)
              .empty();
}

}  // namespace

void put_server(Database& store, const ServerRow& server, std::chrono::milliseconds lifetime) {
  std::string queues = ",";
  for (const std::string& queue : server.queues) {
    queues += queue + ",";
  }
  const protocol::Destination& address = server.address;
  store.run(
      "INSERT INTO orrery_servers VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) "
      "ON CONFLICT (id) DO UPDATE SET expires = $2, load = $8, room = $9",
      server.id, store.now() + lifetime.count(), address.host, address.port, address.http_port,
      address.url, queues, server.load, server.room);
}

void retire_server(Database& store, const std::string& server) {
  store.run("UPDATE orrery_servers SET expires = $2, room = -1 WHERE id = $1", server, store.now());
}

void put_worlds(Database& store, const std::string& server, std::span<const WorldRow> worlds) {
  std::map<std::string, SqlRow> listed;
  for (SqlRow& row :
       store.run("SELECT name, state, players, locked, saved FROM orrery_worlds WHERE server = $1",
                 server)) {
    const std::string name = row.text(0);
    listed.emplace(name, std::move(row));
  }
  for (const WorldRow& world : worlds) {
    const auto node = listed.extract(world.name);
    const std::string old_state = node ? node.mapped().text(1) : "";
    if (!node) {
      add_world(store, server, world);
    }
    // One that is being opened goes on taking players.
    if (world.unready && old_state == "opening") {
      continue;
    }
    const std::string_view state = world.unready ? "unready" : "running";
    if (state != old_state || node.mapped().number(2) != world.players ||
        node.mapped().number<bool>(3) != world.locked) {
      store.run(
          "UPDATE orrery_worlds SET state = $3, players = $4, locked = $5, saved = $6, "
          "takes_transfers = $7 "
          "WHERE name = $1 AND server = $2",
          world.name, server, state, world.players, world.locked,
          world.saved.value_or(node && node.mapped().number<bool>(4)), world.takes_transfers);
    }
  }
  for (const auto& [name, row] : listed) {
    if (row.text(1) != "opening" && row.text(1) != "failed") {
      forget_dead_namesakes(store, name);
    }
    if (row.text(1) == "opening") {
      take_room(store, server, 1);
    } else {
      store.run(
          "DELETE FROM orrery_worlds WHERE name = $1 AND server = $2 "
          "AND (state <> 'failed' OR since < $3)",
          name, server, store.now() - failure_kept_ms);
    }
  }
}

std::vector<ServerRow> servers_with_room(Database& store, std::string_view queue) {
  const std::string listed = std::string(",").append(queue).append(",");
  std::vector<ServerRow> servers;
  for (const SqlRow& row : store.run(
           "SELECT id, queues, load, room FROM orrery_servers WHERE expires > $1 AND room > 0 "
           "ORDER BY id",
           store.now())) {
    if (queue.empty() || row.text(1).find(listed) != std::string::npos) {
      servers.push_back({.id = row.text(0), .load = row.number(2), .room = row.number(3)});
    }
  }
  return servers;
}

bool order_world(Database& store, std::span<ServerRow> servers, const WorldOrder& order) {
  const auto best = [&] {
    const auto found = std::ranges::min_element(servers, {}, [](const ServerRow& server) {
      return std::pair(server.room == 0, server.load);
    });
    return found != servers.end() && found->room != 0 ? &*found : nullptr;
  };
  ServerRow* chosen = best();
  // Another server may have taken its last room since the list was read.
  while (chosen != nullptr && !take_room(store, chosen->id, 1 + order.capacity)) {
    chosen->room = 0;
    chosen = best();
  }
  if (chosen == nullptr) {
    return false;
  }
  // Its next heartbeat has the true figures.
  chosen->load += 1 + order.capacity;
  --chosen->room;
  store.run("DELETE FROM orrery_worlds WHERE name = $1 AND state = 'opening'", order.name);
  store.run(
      "INSERT INTO orrery_worlds (name, server, state, detail, queue, code, capacity) "
      "VALUES ($1, $2, 'opening', $3, $4, $5, $6) ON CONFLICT DO NOTHING",
      order.name, chosen->id, order.request, order.capacity != 0 ? queue_of(order.name) : "",
      order.exclusive ? "-" : order.code, order.capacity);
  return true;
}

std::vector<WorldOrder> orders_for(Database& store, const std::string& server) {
  std::vector<WorldOrder> orders;
  for (const SqlRow& row :
       store.run("SELECT name, detail FROM orrery_worlds WHERE server = $1 AND state = 'opening'",
                 server)) {
    orders.push_back({row.text(0), row.text(1)});
  }
  return orders;
}

void fail_order(Database& store, const std::string& server, const std::string& name,
                const std::string& problem) {
  store.run(
      "UPDATE orrery_worlds SET state = 'failed', detail = $3, since = $4, locked = 1 "
      "WHERE name = $1 AND server = $2 AND state = 'opening'",
      name, server, protocol::printable(problem), store.now());
}

// A draining server has no room, and all its worlds are locked.
Whereabouts find_world(Database& store, const std::string& name, const std::string& asker) {
  const std::vector<SqlRow> rows = store.run(
      "SELECT state, id, host, port, http_port, url, detail, takes_transfers "
      "FROM orrery_worlds JOIN orrery_servers ON id = server WHERE name = $1 AND expires > $3 "
      "ORDER BY state = 'running' DESC, state = 'failed', locked = 1 AND room = 0, id = $2 DESC, "
      "room > 0 DESC, load LIMIT 1",
      name, asker, store.now());
  if (rows.empty()) {
    return {};
  }
  const SqlRow& row = rows.front();
  Whereabouts found{Whereabouts::State::opening,
                    row.text(1),
                    {name, "", row.text(2), row.number<std::uint16_t>(3),
                     row.number<std::uint16_t>(4), row.text(5)}};
  if (row.text(0) == "running") {
    found.state = Whereabouts::State::running;
    found.takes_transfers = row.number<bool>(7);
  } else if (row.text(0) == "failed") {
    found.state = Whereabouts::State::failed;
    found.problem = row.text(6);
  }
  return found;
}

Whereabouts find_or_order(Database& store, const WorldOrder& order, const std::string& asker) {
  lock_name(store, "worlds");
  Whereabouts found = find_world(store, order.name, asker);
  if (found.state != Whereabouts::State::missing) {
    return found;
  }
  // The world of a server that is down has its files there, and must not be made a second time.
  if (!store.run("SELECT 1 FROM orrery_worlds WHERE name = $1 AND saved = 1", order.name).empty()) {
    return {.state = Whereabouts::State::failed, .problem = "the server that has it is down"};
  }
  std::vector<ServerRow> servers = servers_with_room(store, "");
  return order_world(store, servers, order)
             ? Whereabouts{Whereabouts::State::opening}
             : Whereabouts{.state = Whereabouts::State::failed,
                           .problem = "no server has room for another world"};
}

void put_result(Database& store, const MatchResult& result) {
  store.run("INSERT INTO orrery_results VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
            result.id, store.now(), result.world, queue_of(result.world),
            protocol::printable(result.scene), protocol::printable(result.reason), result.json);
}

void lock_name(Database& store, const std::string& name) {
  store.run("INSERT INTO orrery_locks VALUES ($1) ON CONFLICT (name) DO UPDATE SET name = $1",
            name);
}

// Only a guest's name is longer than 64 bytes.
void tidy_store(Database& store) {
  const std::int64_t now = store.now();
  lock_name(store, "tidying");
  store.run("DELETE FROM orrery_tickets WHERE expires <> 0 AND expires < $1", now);
  for (const SqlRow& row :
       store.run("DELETE FROM orrery_servers WHERE expires < $1 RETURNING id", now - hour_ms)) {
    store.run("DELETE FROM orrery_worlds WHERE server = $1", row.text(0));
    store.run("DELETE FROM orrery_tickets WHERE server = $1", row.text(0));
    store.run("DELETE FROM orrery_recalls WHERE server = $1", row.text(0));
    store.run("DELETE FROM orrery_leases WHERE server = $1 AND length(account) > 64", row.text(0));
  }
  // A guest's secret is gone with its client.
  for (const SqlRow& row : store.run("DELETE FROM orrery_transfers WHERE length(account) > 64 AND "
                                     "since < $1 RETURNING account",
                                     now - (24 * hour_ms))) {
    store.run("DELETE FROM orrery_leases WHERE account = $1", row.text(0));
  }
}

}  // namespace orrery::server
