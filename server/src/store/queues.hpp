// Queues in the store. Each client that waits has a ticket there, of which the store knows only the
// hash. Any server that has such clients gives worlds to the tickets of all servers, one server at
// a time. The caller makes the transactions.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "store/seating.hpp"
#include "store/servers.hpp"

namespace orrery::server {

/// How long a seat is kept for a client that has been told of it.
inline constexpr std::chrono::seconds ticket_lifetime{30};

/// The store holds these numbers.
enum class TicketProblem : std::uint8_t { none, replaced, no_seat, no_such_code, not_opened };

struct TicketState {
  /// Empty while it waits.
  std::string world{};
  /// Its client may have been told where to go.
  bool issued = false;
  TicketProblem problem = TicketProblem::none;
};

struct ListedMatch {
  std::string world;
  std::uint64_t players = 0;
  std::uint64_t capacity = 0;
};

/// It takes the place of any with which the account is waiting. `code_may_be_new` says that no
/// match need have the code yet.
void add_ticket(Database& store, const std::string& server, const std::string& queue,
                const std::string& account, const Waiter& waiter, bool code_may_be_new);
void remove_ticket(Database& store, const std::string& hash);
/// Removes the waiting tickets of other servers at this one's address. It has taken their place,
/// and their clients are about to queue again. One that is alive after all writes its tickets anew.
void remove_tickets_of_forerunners(Database& store, const std::string& server);
/// Those of the clients at one server, by hash.
std::map<std::string, TicketState> tickets_at(Database& store, const std::string& server);
/// From now on it can be used. Returns false if it has lost its seat meanwhile.
bool issue_ticket(Database& store, const std::string& hash, const std::string& world);

/// Seats those who can be, and orders the matches that this takes. Returns how many still wait, by
/// their code.
std::map<std::string, std::size_t> make_matches(Database& store, const QueueRule& queue);

/// Public ones that have a free seat, the fullest first.
std::vector<ListedMatch> list_matches(Database& store, const std::string& queue, std::size_t most);

struct ReservedSeat {
  /// Empty if anyone may use it.
  std::string account;
  std::string hash;
};

/// With no world, it orders one that takes nobody else. Returns the world's name, or nothing if
/// there is no room.
std::string reserve_seats(Database& store, const QueueRule& queue, std::string world,
                          std::span<const ReservedSeat> seats);

}  // namespace orrery::server
