#include "replication/stream_list.hpp"

#include <algorithm>
#include <utility>

namespace orrery::server {

StreamList::StreamList(Interest interest, RegionGrid& regions, Streams& streams)
    : interest_(std::move(interest)), regions_(&regions), streams_(&streams) {
  for (const Window& window : interest_.windows) {
    regions.large_areas().find_near(window.cells, pending_);
  }
  // A large area may move between two slices, and `finish` finds a repeat by its distance.
  std::ranges::sort(pending_);
  pending_.erase(std::ranges::unique(pending_).begin(), pending_.end());

  regions.find_in({nowhere, nowhere}, pending_);
  for (const Window& window : interest_.windows) {
    regions.add_view(window.cells, to_divide_);
    regions.find_in(window.cells, pending_);
  }
}

StreamList::~StreamList() {
  for (const Window& window : interest_.windows) {
    regions_->remove_view(window.cells);
  }
  for (const std::vector<Entry>* entries : {&entries_, &fresh_}) {
    for (const Entry& entry : *entries) {
      streams_->unwatch(*entry.encoded, interest_.movers);
    }
  }
}

void StreamList::divide_a_tile() {
  regions_->divide(to_divide_.back());
  to_divide_.pop_back();
}

template <class Visit>
void StreamList::each_covered(std::span<const RegionIndex> regions, Visit visit) const {
  const auto x_of = [this](RegionIndex index) { return (*regions_)[index].key().area.corner.x; };
  const auto search = [&](const CellRange& cells) {
    // An area that straddles two cells may have its corner just outside.
    for (auto next = std::ranges::lower_bound(regions, std::int64_t{cells.low.x} - 1, {}, x_of);
         next != regions.end() && x_of(*next) <= cells.high.x; ++next) {
      const RegionKey& key = (*regions_)[*next].key();
      if (key.area.is_seen_by(cells) && key.admits(interest_.clearance)) {
        visit(*next);
      }
    }
  };
  search({nowhere, nowhere});
  for (const Window& window : interest_.windows) {
    search(window.cells);
  }
}

void StreamList::follow(std::span<const RegionIndex> added, std::span<const RegionIndex> retired,
                        std::uint64_t previous_tick) {
  each_covered(added, [&](RegionIndex index) {
    pending_.push_back(index);
    complete_at_ = complete_at_.value_or(previous_tick);
  });
  each_covered(retired, [this](RegionIndex /*index*/) { has_retired_ = true; });
}

void StreamList::follow(std::span<const LargeAreas::Change> changes, std::uint64_t previous_tick) {
  for (const LargeAreas::Change& change : changes) {
    const auto overlaps = [&](const Window& window) { return window.cells.overlaps(change.cells); };
    if (std::ranges::none_of(interest_.windows, overlaps)) {
      continue;
    }
    const std::uint32_t before = change.before ? interest_.windows_near(*change.before) : 0;
    const std::uint32_t now = interest_.windows_near(change.now);
    if (now != before && (*regions_)[change.region].key().admits(interest_.clearance)) {
      changed_large_.insert(change.region);
      withholds_large_ |= now == 0;
      complete_at_ = complete_at_.value_or(previous_tick);
    }
  }
}

std::size_t StreamList::work(std::size_t most) {
  std::size_t cost = 0;
  for (; !pending_.empty() && cost < most; pending_.pop_back()) {
    cost += list(pending_.back(), (*regions_)[pending_.back()].is_new);
  }
  if (pending_.empty() && to_divide_.empty()) {
    cost += list_changed_large();
    finish();
    // Merging an entry is far cheaper than listing one.
    cost += entries_.size() / 16;
  }
  return cost;
}

// By now the region may be gone, and another have its index.
std::size_t StreamList::list(RegionIndex index, bool is_news) {
  const Region& region = (*regions_)[index];
  const std::optional<Interest::Terms> terms =
      region.retired ? std::nullopt : interest_.terms_for(region.key(), regions_->large_areas());
  if (!terms) {
    return 1;
  }
  EncodedStream& encoded = streams_->watch(index, terms->tier, terms->format, interest_.movers);
  constexpr std::size_t typical_entity_bytes = 12;
  const auto expected_bytes =
      static_cast<std::uint32_t>((region.size() + 8) * typical_entity_bytes);
  const SubscribedStream stream{encoded.channel, terms->tier, region.key().area.is_large,
                                expected_bytes, index};
  fresh_.push_back({terms->distance, index, stream, &encoded});
  // Such a region holds only what has just changed, so its keyframe is as due as any delta.
  if (is_news) {
    streams_->force_keyframe(encoded);
  }
  constexpr std::size_t cost_of_making = 5;
  return encoded.watchers == 1 ? cost_of_making : 1;
}

std::size_t StreamList::list_changed_large() {
  if (changed_large_.empty()) {
    return 0;
  }
  for (std::vector<Entry>* entries : {&entries_, &fresh_}) {
    std::erase_if(*entries, [this](const Entry& entry) {
      const bool has_changed = entry.stream.is_large && changed_large_.contains(entry.region);
      if (has_changed) {
        streams_->unwatch(*entry.encoded, interest_.movers);
      }
      return has_changed;
    });
  }
  std::size_t cost = 0;
  for (const RegionIndex index : std::exchange(changed_large_, {})) {
    cost += list(index, true);
  }
  withholds_large_ = false;
  return cost;
}

void StreamList::finish() {
  const auto order = [](const Entry& entry) { return std::pair(entry.distance, entry.region); };
  std::ranges::sort(fresh_, {}, order);
  std::vector<Entry> merged;
  merged.reserve(entries_.size() + fresh_.size());
  std::ranges::merge(entries_, fresh_, std::back_inserter(merged), {}, order, order);
  entries_ = std::move(merged);
  fresh_ = std::vector<Entry>();

  Subscription subscription;
  subscription.reserve(entries_.size());
  auto kept = entries_.begin();
  for (const Entry& entry : entries_) {
    const bool repeated = kept != entries_.begin() && std::prev(kept)->region == entry.region;
    if (repeated || (has_retired_ && (*regions_)[entry.region].retired)) {
      streams_->unwatch(*entry.encoded, interest_.movers);
    } else {
      subscription.push_back(entry.stream);
      *kept++ = entry;
    }
  }
  entries_.erase(kept, entries_.end());
  subscription_ = std::make_shared<const Subscription>(std::move(subscription));
  has_retired_ = false;
  complete_at_.reset();
}

}  // namespace orrery::server
