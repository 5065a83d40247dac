#include "store/seating.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <set>
#include <tuple>

namespace orrery::server {
namespace {

struct Party {
  const Waiter* first;
  std::vector<std::string> tickets{};
};

/// Those that are complete, in the order in which they became so.
std::vector<Party> parties_of(std::span<const Waiter> waiters) {
  std::vector<Party> complete;
  std::map<std::tuple<std::string, std::size_t, std::string, std::string>, Party> gathering;
  for (const Waiter& waiter : waiters) {
    const auto place =
        gathering
            .try_emplace({waiter.party, waiter.party_size, waiter.code, waiter.wanted},
                         Party{&waiter})
            .first;
    place->second.tickets.push_back(waiter.ticket);
    if (place->second.tickets.size() >= waiter.party_size) {
      complete.push_back(std::move(gathering.extract(place).mapped()));
    }
  }
  return complete;
}

OpenMatch* match_for(const Party& party, std::span<OpenMatch> open) {
  OpenMatch* best = nullptr;
  for (OpenMatch& match : open) {
    if (match.free_seats >= party.tickets.size() && match.code == party.first->code &&
        (party.first->wanted.empty() || party.first->wanted == match.world) &&
        (best == nullptr || match.free_seats < best->free_seats)) {
      best = &match;
    }
  }
  return best;
}

// A party of three may find no match of four where two pairs behind it would, so each size gets a
// turn at being the first.
void start_matches(const QueueRule& queue, const std::string& code, std::list<Party> parties,
                   std::vector<Seating>& seatings) {
  std::set<std::size_t> hopeless_sizes;
  for (auto first = parties.begin(); first != parties.end();) {
    std::vector<std::list<Party>::iterator> chosen;
    std::size_t players = 0;
    for (auto next = first; next != parties.end() && players < queue.max_players &&
                            !hopeless_sizes.contains(first->tickets.size());
         ++next) {
      if (players + next->tickets.size() <= queue.max_players) {
        players += next->tickets.size();
        chosen.push_back(next);
      }
    }
    if (players < queue.min_players) {
      hopeless_sizes.insert((first++)->tickets.size());
      continue;
    }
    Seating& seating = seatings.emplace_back(Seating{"", code});
    for (const auto party : chosen) {
      seating.tickets.insert(seating.tickets.end(), party->tickets.begin(), party->tickets.end());
      first = party == first ? std::next(first) : first;
      parties.erase(party);
    }
    // A code names one match.
    if (!code.empty()) {
      return;
    }
  }
}

}  // namespace

SeatingPlan plan_seating(const QueueRule& queue, std::span<const Waiter> waiters,
                         std::vector<OpenMatch> open) {
  SeatingPlan plan;
  std::map<std::string, std::list<Party>> by_code;
  for (Party& party : parties_of(waiters)) {
    if (OpenMatch* match = match_for(party, open)) {
      match->free_seats -= party.tickets.size();
      plan.seatings.push_back({match->world, match->code, std::move(party.tickets)});
    } else if (const std::string& code = party.first->code;
               !party.first->wanted.empty() ||
               (!code.empty() && std::ranges::count(open, code, &OpenMatch::code) != 0)) {
      plan.turned_away.insert(plan.turned_away.end(), party.tickets.begin(), party.tickets.end());
    } else {
      by_code[code].push_back(std::move(party));
    }
  }
  for (auto& [code, parties] : by_code) {
    start_matches(queue, code, std::move(parties), plan.seatings);
  }
  return plan;
}

}  // namespace orrery::server
