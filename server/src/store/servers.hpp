// The store's list of servers and their worlds. Each server writes its own rows, and counts as
// alive until its heartbeat runs out. Any server may order a world of another. The caller makes the
// transactions.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <orrery/protocol/matches.hpp>

#include "store/database.hpp"

namespace orrery::server {

struct ServerRow {
  /// Random, and new at each start.
  std::string id;
  /// Without a world or a ticket.
  protocol::Destination address{};
  std::vector<std::string> queues{};
  /// Its players and its worlds, added up.
  std::uint64_t load = 0;
  /// How many more worlds it takes.
  std::uint64_t room = 0;
};

struct WorldRow {
  std::string name;
  /// With those who are joining.
  std::uint64_t players = 0;
  /// It takes no player from its queue.
  bool locked = false;
  /// It is loading, or ending. It keeps its row, and is not found until it runs.
  bool unready = false;
  /// It will be back after a restart. With nothing, as while it stops, the row stays as it is.
  std::optional<bool> saved{};
  bool takes_transfers = false;
};

/// A world that a server is to open.
struct WorldOrder {
  std::string name;
  /// For one that a system asked for: the body of `POST /api/worlds`, less the name.
  std::string request{};
  // For a queue's.
  std::string code{};
  std::uint64_t capacity = 0;
  /// Its seats are all reserved.
  bool exclusive = false;
};

struct Whereabouts {
  enum class State : std::uint8_t { missing, opening, running, failed };

  State state = State::missing;
  std::string server{};
  protocol::Destination address{};
  std::string problem{};
  bool takes_transfers = false;
};

struct MatchResult {
  /// The same when it is sent again.
  std::string id;
  std::string world;
  std::string scene;
  std::string reason;
  std::string json;
};

void put_server(Database& store, const ServerRow& server, std::chrono::milliseconds lifetime);
/// Others need not wait for it any longer. Its matches keep their rows, for a restart.
void retire_server(Database& store, const std::string& server);
/// Makes these the server's worlds, but for those that it has yet to take up, for which it takes
/// room off what `put_server` has just given. A match that another id had, before a restart, keeps
/// its queue and its code.
void put_worlds(Database& store, const std::string& server, std::span<const WorldRow> worlds);

/// Those that are alive, and have room. With a queue, only those that serve it.
std::vector<ServerRow> servers_with_room(Database& store, std::string_view queue);
/// Gives it to the least loaded of them, and counts it there. False if none has room.
bool order_world(Database& store, std::span<ServerRow> servers, const WorldOrder& order);
std::vector<WorldOrder> orders_for(Database& store, const std::string& server);
/// It does nothing to a world that has been listed as running.
void fail_order(Database& store, const std::string& server, const std::string& name,
                const std::string& problem);

/// Of several with the name, it prefers the asker's own, and then the least loaded.
Whereabouts find_world(Database& store, const std::string& name, const std::string& asker);
/// Finds it, and orders it if it is missing.
Whereabouts find_or_order(Database& store, const WorldOrder& order, const std::string& asker);

void put_result(Database& store, const MatchResult& result);

/// Until the transaction ends, any other that asks for this name waits.
void lock_name(Database& store, const std::string& name);
/// Removes what servers that are long gone have left behind, and tickets that have run out.
void tidy_store(Database& store);

}  // namespace orrery::server
