#include "replication/subscriptions.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace orrery::server {

std::vector<std::pair<ClientId, SubscriptionUpdate>> Subscriptions::update(
    std::map<ClientId, std::optional<ViewRequest>> view_requests, std::uint64_t previous_tick) {
  for (auto& [id, request] : view_requests) {
    if (request) {
      clients_[id].request = std::move(*request);
    } else if (auto gone = clients_.extract(id)) {
      release(gone.mapped());
    }
  }
  if (clients_.empty()) {
    return {};
  }
  follow_regions(previous_tick);
  resolver_->refresh();

  listed_ = 0;
  std::vector<std::pair<ClientId, SubscriptionUpdate>> updates;
  auto next = clients_.lower_bound(std::exchange(waiting_, std::nullopt).value_or(0));
  for (std::size_t count = 0; count < clients_.size(); ++count) {
    next = next == clients_.end() ? clients_.begin() : next;
    auto& [id, client] = *next++;
    if (!waiting_ && listed_ >= allowance_) {
      waiting_ = id;
    }
    if (review(id, client)) {
      updates.emplace_back(id, client.latest);
    }
  }
  return updates;
}

void Subscriptions::follow_regions(std::uint64_t previous_tick) {
  added_.assign(regions_->added().begin(), regions_->added().end());
  std::ranges::sort(added_);
  for (auto& [interest, watch] : watches_) {
    const auto covered = [&own = interest](const Region* region) {
      return own.covers(region->key());
    };
    if (!watch.complete_at && std::ranges::any_of(added_, covered)) {
      watch.complete_at = previous_tick;
    }
    watch.outdated =
        watch.outdated || watch.complete_at || std::ranges::any_of(regions_->retired(), covered);
  }
}

std::vector<EventWatcher> Subscriptions::watchers() const {
  std::vector<EventWatcher> all;
  for (const auto& [id, client] : clients_) {
    all.push_back({id, resolver_->clearance_of(id, client.request).teams, {}});
    if (client.watch) {
      all.back().windows = (*client.watch)->first.windows;
    }
  }
  return all;
}

bool Subscriptions::review(ClientId id, Client& client) {
  const Interest none;
  const Interest& previous = client.watch ? (*client.watch)->first : none;
  Interest interest = resolver_->interest_of(id, client.request, previous);
  const bool may_wait = waiting_ && (!client.watch || interest.clearance == previous.clearance);
  const bool waits = may_wait && interest != previous;
  if (!waits && interest != previous) {
    move(client, std::move(interest));
  }
  if (!client.watch) {
    return false;
  }
  auto& [current, watch] = **client.watch;
  if (watch.outdated && !waiting_) {
    list(current, watch);
  }
  const SubscriptionUpdate latest{watch.subscription,
                                  waits ? client.latest.views_serial : client.request.serial,
                                  watch.complete_at, resolver_->input_tick_of(current.clearance)};
  return std::exchange(client.latest, latest) != latest;
}

void Subscriptions::move(Client& client, Interest interest) {
  const auto [entry, is_new] = watches_.try_emplace(std::move(interest));
  Watch& watch = entry->second;
  if (is_new) {
    list(entry->first, watch);
  }
  ++watch.clients;

  // Making the nearest keyframes at once saves the client from asking, and a snapshot of waiting.
  std::vector<const EncodedStream*> had;
  if (client.watch) {
    had.assign((*client.watch)->second.encoded_streams.begin(),
               (*client.watch)->second.encoded_streams.end());
    std::ranges::sort(had);
  }
  listed_ += had.size();
  for (EncodedStream* encoded : watch.encoded_streams) {
    if (!std::ranges::binary_search(had, encoded) && !streams_->offer_keyframe(*encoded)) {
      break;
    }
  }
  release(client);
  client.watch = entry;
}

void Subscriptions::release(Client& client) {
  const auto watch = std::exchange(client.watch, std::nullopt);
  if (watch && --(*watch)->second.clients == 0) {
    for (EncodedStream* encoded : (*watch)->second.encoded_streams) {
      streams_->unwatch(*encoded);
    }
    watches_.erase(*watch);
  }
}

void Subscriptions::list(const Interest& interest, Watch& watch) {
  std::vector<Region*> regions;
  const auto gather = [&](Region& region) {
    ++listed_;
    if (region.key().admits(interest.clearance)) {
      regions.push_back(&region);
    }
  };
  regions_->each_in({nowhere, nowhere}, gather);
  for (const Window& window : interest.windows) {
    regions_->each_in(window.cells, gather);
  }
  std::ranges::sort(regions, {}, &Region::index);
  regions.erase(std::ranges::unique(regions).begin(), regions.end());

  std::vector<std::pair<EncodedStream*, double>> entries;
  for (Region* region : regions) {
    const Interest::Terms terms = interest.terms_for(region->key().cell);
    entries.emplace_back(&streams_->watch(*region, terms.tier, terms.format), terms.distance);
    // A new region holds only what has just changed, so its keyframe is as due as any delta.
    entries.back().first->keyframe_wanted |= std::ranges::binary_search(added_, region);
  }
  std::ranges::sort(entries, {}, [](const auto& entry) { return entry.first->id; });

  Subscription subscription;
  subscription.nearest_first.resize(entries.size());
  std::iota(subscription.nearest_first.begin(), subscription.nearest_first.end(), 0U);
  std::ranges::sort(subscription.nearest_first, {},
                    [&](std::uint32_t index) { return std::pair(entries[index].second, index); });
  for (EncodedStream* encoded : std::exchange(watch.encoded_streams, {})) {
    streams_->unwatch(*encoded);
  }
  for (std::size_t index = 0; index < entries.size(); ++index) {
    subscription.channels.push_back(entries[index].first->channel);
    watch.encoded_streams.push_back(entries[subscription.nearest_first[index]].first);
  }
  watch.subscription = std::make_shared<const Subscription>(std::move(subscription));
  watch.outdated = false;
  watch.complete_at.reset();
}

}  // namespace orrery::server
