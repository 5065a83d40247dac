#include "space/broad_phase.hpp"

#include <utility>

namespace orrery::physics::detail {

void BroadPhase::set(std::uint32_t id, const Aabb& box, bool restless) {
  if (id >= places_.size()) {
    places_.resize(id + std::size_t{1});
  }
  Place& place = places_[id];
  if (place.group == Group::moving && place.tier != pending) {
    Tier& tier = forest_of(Group::moving).tiers[place.tier];
    tier.tree.set(place.leaf, box);
    tier.stale = true;
  } else {
    const bool moving = restless || place.group != Group::none;
    remove(id);
    enter(id, box, moving ? Group::moving : Group::still);
    ++size_;
  }
  place.moved = true;
}

void BroadPhase::remove(std::uint32_t id) {
  if (!has(id)) {
    return;
  }
  const Place place = std::exchange(places_[id], {});
  Forest& forest = forest_of(place.group);
  if (place.tier == pending) {
    forest.arrivals[place.leaf].box = {};
  } else {
    forest.tiers[place.tier].tree.set(place.leaf, {});
    --forest.tiers[place.tier].living;
  }
  --size_;
}

void BroadPhase::enter(std::uint32_t id, const Aabb& box, Group group) {
  std::vector<BoxTree::Item>& arrivals = forest_of(group).arrivals;
  places_[id] = {group, pending, false, static_cast<std::uint32_t>(arrivals.size())};
  arrivals.push_back({box, id});
}

void BroadPhase::age() {
  constexpr unsigned steps_between_rebuilds = 16;
  if (++steps_ % steps_between_rebuilds != 0) {
    return;
  }
  listed_.clear();
  for (Forest& moving = forest_of(Group::moving); moving.count != 0;) {
    moving.tiers[--moving.count].tree.list(listed_);
  }
  for (const BoxTree::Item& item : listed_) {
    enter(item.id, item.box, places_[item.id].moved ? Group::moving : Group::still);
  }

  listed_.clear();
  Forest& still = forest_of(Group::still);
  const auto is_hollow = [](const Tier& tier) { return 2 * tier.living < tier.built; };
  while (std::ranges::any_of(std::span(still.tiers).first(still.count), is_hollow)) {
    still.tiers[--still.count].tree.list(listed_);
  }
  for (const BoxTree::Item& item : listed_) {
    enter(item.id, item.box, Group::still);
  }
}

void BroadPhase::plant(Group group) {
  Forest& forest = forest_of(group);
  std::vector<BoxTree::Item>& items = forest.arrivals;
  std::erase_if(items, [](const BoxTree::Item& item) { return item.box.empty(); });
  if (items.empty()) {
    return;
  }
  while (forest.count != 0 && forest.tiers[forest.count - 1].living <= 4 * items.size()) {
    forest.tiers[--forest.count].tree.list(items);
  }
  Tier& tier = forest.tiers[forest.count];
  tier.tree.build(items);
  tier.built = tier.living = items.size();
  tier.stale = false;
  for (const BoxTree::Item& item : items) {
    places_[item.id].tier = static_cast<std::uint8_t>(forest.count);
    places_[item.id].leaf = item.leaf;
  }
  ++forest.count;
  items.clear();
}

void BroadPhase::commit() {
  plant(Group::moving);
  plant(Group::still);
  Forest& moving = forest_of(Group::moving);
  for (Tier& tier : std::span(moving.tiers).first(moving.count)) {
    if (std::exchange(tier.stale, false)) {
      tier.tree.refit();
    }
  }
}

}  // namespace orrery::physics::detail
