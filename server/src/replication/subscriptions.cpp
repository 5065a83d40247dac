#include "replication/subscriptions.hpp"

#include <algorithm>
#include <utility>

namespace orrery::server {

SubscriptionUpdates Subscriptions::update(
    std::map<ClientId, std::optional<ViewRequest>> view_requests,
    const std::map<ClientId, bool>& mover_requests, std::uint64_t previous_tick) {
  take_requests(std::move(view_requests));
  for (const auto& [id, wanted] : mover_requests) {
    if (const auto found = places_.find(id); found != places_.end()) {
      clients_[found->second].wanted.movers = wanted;
    }
  }
  if (clients_.empty()) {
    return {};
  }
  resolver_->refresh();
  static constexpr std::size_t per_job = 64;
  spread(*pool_, 2 * clients_.size(), (clients_.size() + per_job - 1) / per_job,
         [this](std::size_t job, unsigned /*lane*/) {
           const auto rest = std::span(clients_).subspan(job * per_job);
           for (Client& client : rest.first(std::min(rest.size(), per_job))) {
             resolve(client);
           }
         });
  // A new view may divide tiles, and so make regions that the other lists must hear of.
  take_turns(finding_, [this](Client& client, bool may_spend) {
    if (client.has_new_clearance || (may_spend && !client.is_content && !client.next)) {
      start_move(client);
    }
    if (client.next && (may_spend || client.has_new_clearance)) {
      divide_tiles((*client.next)->second, client.has_new_clearance ? SIZE_MAX : allowance_);
    }
  });
  follow_regions(previous_tick);
  follow_large_areas(previous_tick);
  SubscriptionUpdates updates;
  take_turns(listing_, [&](Client& client, bool may_spend) {
    work_for(client, may_spend);
    // Dividing a tile may have moved it since it was resolved.
    client.player.region = client.player.input_tick != 0
                               ? placements_->region_of(client.wanted.clearance.seat)
                               : no_region;
    if (review(client)) {
      updates.emplace_back(client.id, client.latest);
    }
  });
  return updates;
}

void Subscriptions::take_requests(std::map<ClientId, std::optional<ViewRequest>> view_requests) {
  for (auto& [id, request] : view_requests) {
    if (request) {
      const auto [place, is_new] = places_.try_emplace(id, clients_.size());
      (is_new ? clients_.emplace_back(Client{id}) : clients_[place->second]).request =
          std::move(*request);
    } else if (const auto found = places_.find(id); found != places_.end()) {
      Client& gone = clients_[found->second];
      release(gone.current);
      release(gone.next);
      places_[clients_.back().id] = found->second;
      std::swap(gone, clients_.back());
      clients_.pop_back();
      places_.erase(id);
    }
  }
}

void Subscriptions::resolve(Client& client) const {
  const Interest none;
  const Interest& previous = client.current ? (*client.current)->first : none;
  resolver_->resolve(client.id, client.request, previous, client.wanted);
  const auto differs = [&](const List& list) {
    return list && (*list)->first.clearance != client.wanted.clearance;
  };
  client.is_content = client.wanted == previous;
  client.has_new_clearance = differs(client.current) || differs(client.next);
  client.player.input_tick = resolver_->input_tick_of(client.wanted.clearance);
  client.focus = client.wanted.movers ? resolver_->focus_of(client.request, client.wanted.clearance)
                                      : GroundPoint{};
}

template <class Visit>
void Subscriptions::take_turns(Ration& ration, Visit visit) {
  ration.spent = 0;
  bool may_spend = true;
  for (std::size_t turn = 0, place = ration.first; turn < clients_.size(); ++turn, ++place) {
    place = place < clients_.size() ? place : 0;
    if (may_spend && ration.spent >= allowance_) {
      may_spend = false;
      ration.first = place;
    }
    visit(clients_[place], may_spend);
  }
}

void Subscriptions::start_move(Client& client) {
  release(client.next);
  auto found = lists_.find(client.wanted);
  if (found == lists_.end()) {
    found = lists_.try_emplace(client.wanted, client.wanted, *regions_, *streams_).first;
    finding_.spent += found->second.pending() / 4;
    finding_.spent += client.wanted.windows.size() * regions_->large_areas().size() / 64;
  }
  ++found->second.clients;
  client.next = found;
  client.next_serial = client.request.serial;
}

void Subscriptions::divide_tiles(StreamList& list, std::size_t allowance) {
  // Nearly each entity that is displaced makes a region, and a stream for those who saw it.
  constexpr std::size_t cost_of_an_entity = 8;
  while (list.has_tiles_to_divide()) {
    list.divide_a_tile();
    finding_.spent += cost_of_an_entity * (1 + placements_->settle());
    if (finding_.spent >= allowance) {
      return;
    }
  }
}

void Subscriptions::follow_regions(std::uint64_t previous_tick) {
  const auto by_area = [this](std::span<const RegionIndex> regions) {
    std::vector<RegionIndex> sorted(regions.begin(), regions.end());
    std::ranges::sort(sorted, {},
                      [this](RegionIndex index) { return (*regions_)[index].key().area; });
    return sorted;
  };
  if (regions_->added().empty() && regions_->retired().empty()) {
    return;
  }
  const std::vector<RegionIndex> added = by_area(regions_->added());
  const std::vector<RegionIndex> retired = by_area(regions_->retired());
  for (auto& [interest, list] : lists_) {
    list.follow(added, retired, previous_tick);
  }
}

void Subscriptions::follow_large_areas(std::uint64_t previous_tick) {
  const std::span<const LargeAreas::Change> changes = regions_->large_areas().changes();
  if (changes.empty()) {
    return;
  }
  std::vector<StreamList*> lists;
  lists.reserve(lists_.size());
  for (auto& [interest, list] : lists_) {
    lists.push_back(&list);
  }
  spread(*pool_, lists.size() * changes.size() / 16, lists.size(),
         [&](std::size_t job, unsigned /*lane*/) { lists[job]->follow(changes, previous_tick); });
}

void Subscriptions::work_for(Client& client, bool may_spend) {
  // A small view is listed in one go, however small the allowance.
  constexpr std::size_t least_slice = 256;
  const std::size_t slice = client.has_new_clearance ? SIZE_MAX : std::max(allowance_, least_slice);
  const auto work_on = [&](StreamList& list) {
    if ((may_spend || client.has_new_clearance) && list.has_work()) {
      listing_.spent += list.work(slice);
    }
  };
  if (const List next = client.next) {
    work_on((*next)->second);
    if ((*next)->second.subscription() && (may_spend || client.has_new_clearance)) {
      finish_move(client, *next);
      return;
    }
  }
  if (client.current) {
    work_on((*client.current)->second);
  }
}

// Making the nearest keyframes at once saves the client from asking, and a snapshot of waiting.
void Subscriptions::finish_move(Client& client, Lists::iterator next) {
  ++stamp_;
  if (client.current) {
    for (const StreamList::Entry& entry : (*client.current)->second.entries()) {
      entry.encoded->stamp = stamp_;
      ++listing_.spent;
    }
  }
  for (const StreamList::Entry& entry : next->second.entries()) {
    if (entry.encoded->stamp != stamp_ && !streams_->offer_keyframe(*entry.encoded)) {
      break;
    }
  }
  release(client.current);
  client.current = std::exchange(client.next, std::nullopt);
  client.is_content = client.wanted == next->first;
  client.served_serial = client.next_serial;
}

bool Subscriptions::review(Client& client) {
  if (!client.current) {
    return false;
  }
  const StreamList& list = (*client.current)->second;
  SubscriptionUpdate& latest = client.latest;
  const std::uint32_t serial =
      client.is_content && !client.next ? client.request.serial : client.served_serial;
  client.served_serial = serial;
  if (latest.subscription == list.subscription() && latest.views_serial == serial &&
      latest.complete_at == list.complete_at() && latest.player == client.player &&
      latest.withholds_large == list.withholds_large() && latest.focus == client.focus) {
    return false;
  }
  latest = {list.subscription(),    serial,      list.complete_at(), client.player,
            list.withholds_large(), client.focus};
  return true;
}

void Subscriptions::release(List& list) {
  if (const List own = std::exchange(list, std::nullopt); own && --(*own)->second.clients == 0) {
    lists_.erase(*own);
  }
}

std::vector<EventWatcher> Subscriptions::watchers() const {
  std::vector<EventWatcher> all;
  all.reserve(clients_.size());
  for (const Client& client : clients_) {
    all.push_back({client.id, resolver_->clearance_of(client.id, client.request).teams, {}});
    if (client.current) {
      all.back().windows = (*client.current)->first.windows;
    }
  }
  return all;
}

}  // namespace orrery::server
