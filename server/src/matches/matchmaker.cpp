#include "matches/matchmaker.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/secret.hpp"
#include "base/spelling.hpp"
#include "base/world_name.hpp"

namespace orrery::server {
namespace {

using protocol::Goodbye;
using protocol::ProtocolError;
using protocol::Reason;

/// People read a code aloud, so it has no 0, 1, I or O.
constexpr std::string_view code_letters = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ";
constexpr std::size_t code_length = 8;

std::string new_code() {
  std::string code;
  while (code.size() < code_length) {
    code += code_letters[std::stoul(random_hex(1), nullptr, 16) % code_letters.size()];
  }
  return code;
}

/// Takes it as it is typed: in either case, and with spaces or dashes.
std::string code_from(std::string typed) {
  std::erase_if(typed, [](char letter) { return letter == ' ' || letter == '-'; });
  for (char& letter : typed) {
    letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  }
  if (typed.size() != code_length || typed.find_first_not_of(code_letters) != std::string::npos) {
    throw ProtocolError("a match's code has 8 letters and digits, and no 0, 1, I or O",
                        Reason::no_world);
  }
  return typed;
}

void check_request(const protocol::Hello& hello, const QueueRule& queue) {
  const protocol::MatchRequest& request = hello.match;
  if (request.party.empty() ? request.party_size > 1 : request.party_size == 0) {
    throw ProtocolError("a party needs both a key and a size", Reason::refused);
  }
  if (request.party_size > queue.max_players) {
    throw ProtocolError(fmt::format("a party of {} does not fit in a match of at most {}",
                                    request.party_size, queue.max_players),
                        Reason::refused);
  }
  // Each would be given a code of its own.
  if (request.is_private && request.code.empty() &&
      (request.party_size > 1 || !hello.world.empty())) {
    throw ProtocolError("a new private match takes no party or world: pass its code on instead",
                        Reason::refused);
  }
  if (!hello.world.empty() && queue_of(hello.world) != queue.name) {
    throw ProtocolError("that world is no match of this queue", Reason::no_world);
  }
}

Goodbye goodbye_for(TicketProblem problem) {
  switch (problem) {
    case TicketProblem::replaced:
      return {Reason::replaced, "the account has queued again from another connection"};
    case TicketProblem::no_seat:
      return {Reason::refused, "that match is full, locked or over"};
    case TicketProblem::no_such_code:
      return {Reason::no_world, "no match has that code"};
    default:
      return {Reason::other, "the match could not be opened"};
  }
}

}  // namespace

const QueueRule* Matchmaker::queue_named(std::string_view name) const {
  const auto found = std::ranges::find(queues_, name, &QueueRule::name);
  return found != queues_.end() ? &*found : nullptr;
}

std::shared_ptr<QueuePlace> Matchmaker::enqueue(const protocol::Hello& hello,
                                                const std::string& account) {
  const protocol::MatchRequest& request = hello.match;
  const QueueRule* queue = queue_named(request.queue);
  if (queue == nullptr) {
    throw ProtocolError(
        queues_.empty() ? "the server has no queue: see --queue"
                        : unknown_name("queue", request.queue, names_of(queues_, &QueueRule::name)),
        Reason::no_world);
  }
  check_request(hello, *queue);
  auto place = std::make_shared<QueuePlace>();
  place->queue_ = queue;
  place->ticket_ = random_hex(16);
  place->account_ = account;
  place->code_may_be_new_ = request.is_private;
  place->waiter_ = {.ticket = sha256_hex(place->ticket_),
                    .party = request.party.empty() ? "" : sha256_hex(request.party),
                    .party_size = std::max<std::size_t>(request.party_size, 1),
                    .wanted = hello.world};
  if (request.is_private || !request.code.empty()) {
    place->waiter_.code = request.code.empty() ? new_code() : code_from(request.code);
  }
  place->waiting_ = {1, static_cast<std::uint32_t>(queue->min_players), place->waiter_.code};
  const std::scoped_lock lock(mutex_);
  place->arrival_ = arrivals_++;
  places_.push_back(place);
  return place;
}

std::size_t Matchmaker::waiting_in(const QueueRule& queue) const {
  const std::scoped_lock lock(mutex_);
  return static_cast<std::size_t>(std::ranges::count_if(places_, [&](const auto& weak) {
    const std::shared_ptr<QueuePlace> place = weak.lock();
    return place && place->queue_ == &queue;
  }));
}

std::vector<ListedMatch> Matchmaker::listed(const QueueRule& queue) const {
  const std::scoped_lock lock(mutex_);
  const auto found = listing_.find(queue.name);
  return found != listing_.end() ? found->second : std::vector<ListedMatch>();
}

void Matchmaker::renew_listing(Database& store) {
  for (const QueueRule& queue : queues_) {
    std::vector<ListedMatch> matches = list_matches(store, queue.name, max_listed);
    const std::scoped_lock lock(mutex_);
    listing_[queue.name] = std::move(matches);
  }
}

Matchmaker::Places Matchmaker::take_stock(std::uint64_t arrivals) {
  Places places;
  const std::scoped_lock lock(mutex_);
  std::erase_if(places_, [&](const std::weak_ptr<QueuePlace>& weak) {
    const std::shared_ptr<QueuePlace> place = weak.lock();
    const bool waits = place && !place->goodbye();
    if (waits && place->arrival_ < arrivals) {
      places[place->waiter_.ticket] = place;
    }
    return !waits;
  });
  return places;
}

// In order of arrival, since a ticket replaces its account's earlier one, and may need another's
// code. Those that have gone are removed last, for a client that comes straight back to its code.
void Matchmaker::write_tickets(Database& store, const Places& places) const {
  const std::map<std::string, TicketState> tickets = tickets_at(store, server_);
  std::map<std::uint64_t, const QueuePlace*> unwritten;
  for (const auto& [hash, place] : places) {
    if (!tickets.contains(hash)) {
      unwritten[place->arrival_] = place.get();
    }
  }
  for (const auto& [arrival, place] : unwritten) {
    add_ticket(store, server_, place->queue_->name, place->account_, place->waiter_,
               place->code_may_be_new_);
  }
  for (const auto& [hash, ticket] : tickets) {
    if (!ticket.issued && !places.contains(hash)) {
      remove_ticket(store, hash);
    }
  }
}

std::map<std::string, Goodbye> Matchmaker::read_outcomes(Database& store,
                                                         const Places& places) const {
  std::map<std::string, Goodbye> outcomes;
  std::map<std::string, Whereabouts> worlds;
  for (const auto& [hash, ticket] : tickets_at(store, server_)) {
    const auto place = places.find(hash);
    if (place != places.end() && ticket.problem != TicketProblem::none) {
      outcomes[hash] = goodbye_for(ticket.problem);
    }
    if (place == places.end() || ticket.world.empty()) {
      continue;
    }
    if (!worlds.contains(ticket.world)) {
      worlds[ticket.world] = find_world(store, ticket.world, server_);
    }
    const Whereabouts& found = worlds[ticket.world];
    if (found.state == Whereabouts::State::running && issue_ticket(store, hash, ticket.world)) {
      Goodbye& moved = outcomes[hash] = {Reason::moved, "a match has been found", route_(found)};
      moved.destination.ticket = place->second->ticket_;
    }
  }
  return outcomes;
}

void Matchmaker::run_round(Database& store, std::uint64_t arrivals) {
  const Places places = take_stock(arrivals);
  has_tickets_ = has_tickets_ || !places.empty();
  if (!has_tickets_) {
    return;
  }
  store.transact([&] { write_tickets(store, places); });
  has_tickets_ = !places.empty();

  std::map<const QueueRule*, std::map<std::string, std::size_t>> waiting;
  for (const auto& [hash, place] : places) {
    if (const QueueRule* queue = place->queue_; !waiting.contains(queue)) {
      waiting[queue] = store.transact([&] { return make_matches(store, *queue); });
    }
  }
  const auto outcomes = store.transact([&] { return read_outcomes(store, places); });
  for (const auto& [hash, place] : places) {
    const std::scoped_lock lock(place->mutex_);
    if (const std::size_t count = waiting[place->queue_][place->waiter_.code]; count != 0) {
      place->waiting_.waiting = static_cast<std::uint32_t>(count);
    }
    if (const auto outcome = outcomes.find(hash); outcome != outcomes.end()) {
      place->goodbye_ = outcome->second;
    }
  }
}

}  // namespace orrery::server
