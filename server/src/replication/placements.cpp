#include "replication/placements.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <orrery/ecs/transform.hpp>

namespace orrery::server {

namespace built_in = detail::built_in;

using detail::ComponentId;
using detail::Location;
using protocol::Part;

namespace {

template <class T>
const T* value_at(Location where, ComponentId component) {
  return reinterpret_cast<const T*>(where.find(component));
}

template <class T>
T value_or_default(Location where, ComponentId component) {
  const T* value = value_at<T>(where, component);
  return value != nullptr ? *value : T{};
}

// A root need not have a LocalToWorld.
LocalToWorld transform_at(Location where) {
  if (where.has(built_in::parent)) {
    return value_or_default<LocalToWorld>(where, built_in::local_to_world);
  }
  const auto rotation = value_or_default<Rotation>(where, built_in::rotation);
  const auto scale = value_or_default<Scale>(where, built_in::scale);
  const auto at = value_or_default<Position>(where, built_in::position);
  const Vec3 x = (rotation * Vec3{1, 0, 0}) * scale.x;
  const Vec3 y = (rotation * Vec3{0, 1, 0}) * scale.y;
  const Vec3 z = (rotation * Vec3{0, 0, 1}) * scale.z;
  return {{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, at.x, at.y, at.z, 1}};
}

template <class T>
void sort_and_merge(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

Placements::Placements(const World& world, const ComponentCodec& codec, RegionGrid& regions,
                       DirtySlots& dirty_slots)
    : storage_(&world.storage()),
      regions_(&regions),
      dirty_slots_(&dirty_slots),
      audience_(storage_->registry().find(component_type<Audience>)),
      owner_(storage_->registry().find(component_type<Owner>)),
      bounds_(storage_->registry().find(component_type<ReplicationBounds>)) {
  for (std::size_t index = 0; const protocol::ComponentSchema& component : codec.schema()) {
    const ComponentId id = codec.ids()[index++];
    parts_[static_cast<std::size_t>(component.part)].push_back(id);
    if (component.singleton) {
      singletons_.push_back(id);
    }
  }
}

bool Placements::depends_on(ComponentId component) const {
  const std::array ids{
      built_in::local_to_world, audience_,          owner_, bounds_, built_in::prefab,
      built_in::disabled,       built_in::destroyed};
  return storage_->registry().types()[component]->replicated ||
         std::ranges::find(ids, component) != ids.end();
}

bool Placements::has_part(Location where, Part part) const {
  return std::ranges::any_of(parts_[static_cast<std::size_t>(part)],
                             [&](ComponentId id) { return where.has(id); });
}

bool Placements::is_dormant_parent(Location where) {
  return where.chunk != nullptr && where.has(built_in::child) &&
         (where.has(built_in::disabled) || where.has(built_in::prefab));
}

bool Placements::is_shown(Location where) const {
  return where.chunk != nullptr && !where.has(built_in::prefab) && !where.has(built_in::disabled) &&
         !where.has(built_in::destroyed) &&
         (has_part(where, Part::main) || has_part(where, Part::team) ||
          has_part(where, Part::owner));
}

std::optional<Vec3> Placements::position_at(Location where) {
  if (const auto* transform = value_at<LocalToWorld>(where, built_in::local_to_world);
      transform != nullptr && where.has(built_in::parent)) {
    return transform->position();
  }
  const auto* position = value_at<Position>(where, built_in::position);
  return position != nullptr ? std::optional<Vec3>(*position) : std::nullopt;
}

std::optional<Vec3> Placements::position_of(Entity entity) const {
  const Location where = storage_->entities().locate(entity);
  return where.chunk != nullptr ? position_at(where) : std::nullopt;
}

RegionIndex Placements::region_of(Entity entity) const {
  if (entity.index() >= homes_.size()) {
    return no_region;
  }
  const Home& home = homes_[entity.index()];
  return home.generation == entity.generation() ? home.region : no_region;
}

bool Placements::is_visible(Entity entity, const Clearance& client) const {
  const RegionIndex region = region_of(entity);
  return region != no_region && (*regions_)[region].key().admits(client);
}

bool Placements::has_singleton(Location where) const {
  return std::ranges::any_of(singletons_, [&](ComponentId id) { return where.has(id); });
}

Placements::Kind Placements::kind_at(Location where) const {
  if (where.has(built_in::parent) || where.has(audience_) || where.has(owner_) ||
      where.has(bounds_) || is_dormant_parent(where)) {
    return Kind::one_at_a_time;
  }
  if (!is_shown(where)) {
    return Kind::unseen;
  }
  return where.has(built_in::position) && !has_singleton(where) ? Kind::by_position
                                                                : Kind::everywhere;
}

bool Placements::is_moving(Location where) const {
  const std::uint16_t column = where.chunk->archetype->column_of(built_in::position);
  return column != detail::no_column &&
         where.chunk->versions(column, where.row).job > moving_since_;
}

ProjectedBox Placements::box_at(Location where) const {
  return {*value_at<ReplicationBounds>(where, bounds_), transform_at(where), regions_->grid()};
}

bool Placements::has_box_strayed(Entity entity, Location where) const {
  const Home& home = homes_[entity.index()];
  if (home.region == no_region || home.generation != entity.generation()) {
    return false;
  }
  const Area& area = (*regions_)[home.region].key().area;
  return !area.is_nowhere() && !regions_->suits(area, box_at(where));
}

Area Placements::area_for(Entity entity, Location where, const Viewers& viewers) {
  const std::optional<Vec3> position = position_at(where);
  if (!position || has_singleton(where)) {
    return {};
  }
  const Home& home = homes_[entity.index()];
  const Area area = home.region != no_region ? (*regions_)[home.region].key().area : Area{};
  if (where.has(bounds_)) {
    return regions_->area_of(box_at(where), area, entity, viewers);
  }
  const bool stays = !area.is_nowhere() &&
                     regions_->footprints()[home.region].bounds.contain(*position) &&
                     regions_->is_current(area);
  return stays ? area : regions_->area_of(regions_->grid().containing(position->x, position->z));
}

// A parent that has not been synced yet gives a stale audience, and then queues its children.
Placements::Standing Placements::standing_at(Location where) const {
  Standing standing;
  if (where.chunk == nullptr) {
    return standing;
  }
  if (const auto* parent = value_at<Parent>(where, built_in::parent)) {
    standing.parent = parent->entity;
  }
  const auto above = standing.parent ? ties_.find(standing.parent.id()) : ties_.end();
  standing.dormant =
      is_dormant_parent(where) || (above != ties_.end() && above->second.standing.dormant);
  const auto* owner = value_at<Owner>(where, owner_);
  if (const auto* audience = value_at<Audience>(where, audience_)) {
    standing.viewers = {false, audience->teams, owner != nullptr ? owner->player : Entity{}};
  } else if (above != ties_.end()) {
    standing.viewers = above->second.standing.viewers;
  }
  if (owner != nullptr && has_part(where, Part::team)) {
    standing.team = {false, owner->teams, owner->player};
  }
  if (owner != nullptr && has_part(where, Part::owner)) {
    standing.owner = {false, 0, owner->player};
  }
  return standing;
}

unsigned Placements::depth_at(Location where) const {
  unsigned depth = 0;
  for (; depth <= max_guests && where.chunk != nullptr && where.has(built_in::parent); ++depth) {
    where = storage_->entities().locate(value_at<Parent>(where, built_in::parent)->entity);
  }
  return depth;
}

bool Placements::has_new_standing(Entity entity, Location where) const {
  const auto found = ties_.find(entity.id());
  return standing_at(where) != (found != ties_.end() ? found->second.standing : Standing{});
}

void Placements::start_update(std::uint64_t version) {
  moving_since_ = version;
  homes_.resize(storage_->entities().indices());
}

void Placements::sync_index(std::uint32_t index) {
  const Entity current = storage_->entities().at(index);
  if (storage_->entities().locate(current).chunk != nullptr) {
    sync(current);
  } else if (homes_[index].generation != 0) {
    sync({index, homes_[index].generation});
  }
}

void Placements::sync(Entity entity) {
  const Location where = storage_->entities().locate(entity);
  Home* home = &homes_[entity.index()];
  if (home->generation != entity.generation() && where.chunk == nullptr) {
    home = nullptr;
  } else if (home->generation != entity.generation()) {
    if (home->generation != 0) {
      sync({entity.index(), home->generation});
    }
    home->generation = entity.generation();
  }

  const Standing standing = standing_at(where);
  if (!standing.viewers.everyone) {
    regions_->keep_secrets();
  }
  if (home != nullptr) {
    std::optional<RegionKey> key;
    if (is_shown(where) && !standing.dormant && !standing.viewers.nobody()) {
      key.emplace(area_for(entity, where, standing.viewers), Part::main, standing.viewers,
                  Viewers{});
    }
    move_home(entity, where, *home, key);
  }
  if (standing != Standing{} || ties_.contains(entity.id())) {
    sync_ties(entity, where, standing, home);
  }
  if (home != nullptr && where.chunk == nullptr) {
    *home = {};
  }
}

std::size_t Placements::settle() {
  std::size_t displaced = 0;
  while (true) {
    for (const Entity entity : regions_->take_displaced()) {
      heirs_.push_back(entity);
      ++displaced;
    }
    if (heirs_.empty() && parents_.empty()) {
      return displaced;
    }
    if (heirs_.empty()) {
      const Entity parent = parents_.top().second;
      parents_.pop();
      sync(parent);
    }
    for (const Entity heir : std::exchange(heirs_, {})) {
      sync(heir);
    }
  }
}

void Placements::note(RegionIndex region, Slot slot) {
  if (regions_->footprints()[region].watched) {
    dirty_slots_->note(0, region, slot);
  }
}

void Placements::move_home(Entity entity, Location where, Home& home,
                           const std::optional<RegionKey>& key) {
  if (home.region != no_region) {
    note(home.region, home.slot);
    if ((*regions_)[home.region].key() == key) {
      return;
    }
    (*regions_)[std::exchange(home.region, no_region)].remove(home.slot, home.moving);
  }
  if (key) {
    home.region = regions_->with_room(*key);
    home.moving = is_moving(where);
    home.slot = static_cast<std::uint16_t>((*regions_)[home.region].add(entity, home.moving));
    note(home.region, home.slot);
  }
}

void Placements::sync_ties(Entity entity, Location where, const Standing& standing, Home* home) {
  Ties& ties = ties_[entity.id()];
  ties.queued = false;
  const unsigned old_depth = std::exchange(ties.depth, depth_at(where));
  if (where.chunk != nullptr &&
      (standing.viewers != ties.standing.viewers || standing.dormant != ties.standing.dormant ||
       ties.depth != old_depth)) {
    const detail::Elements children = where.elements(built_in::child);
    for (const Child& child : std::span(reinterpret_cast<Child*>(children.bytes), children.count)) {
      heirs_.push_back(child.entity);
    }
  }

  // Gaining a first child is not among the changes that have an entity synced.
  if (standing.parent != ties.standing.parent && !standing.dormant &&
      is_dormant_parent(storage_->entities().locate(standing.parent))) {
    heirs_.push_back(standing.parent);
  }

  std::vector<RegionKey> keys;
  std::vector<Need> asked;
  if (home != nullptr && home->region != no_region) {
    const Area own = (*regions_)[home->region].key().area;
    for (const auto& [part, viewers] :
         {std::pair(Part::team, standing.team), std::pair(Part::owner, standing.owner)}) {
      if (!viewers.nobody()) {
        keys.emplace_back(own, part, standing.viewers, viewers);
      }
    }
    asked = needs_to_meet(ties);
    for (const auto& [area, viewers] : asked) {
      if (!own.is_nowhere() && area != own) {
        keys.emplace_back(area, Part::main, standing.viewers, viewers);
      }
    }
    asked.emplace_back(own, standing.viewers);
  }
  place_others(entity, ties, std::move(keys));

  pass_up(ties, standing.parent, std::move(asked));
  ties.standing = standing;
  const bool has_ties = standing != Standing{} || !ties.needs.empty();
  if (!has_ties) {
    ties_.erase(entity.id());
  }
  if (home != nullptr) {
    home->has_ties = has_ties;
  }
}

std::vector<Placements::Need> Placements::needs_to_meet(Ties& ties) {
  // With a single threshold, a child that hovers at a border would have every copy sent anew.
  ties.widespread = ties.needs.size() > (ties.widespread ? max_guests / 2 : max_guests);
  if (ties.widespread) {
    return {everywhere};
  }
  const auto needs = std::views::keys(ties.needs);
  return {needs.begin(), needs.end()};
}

void Placements::place_others(Entity entity, Ties& ties, std::vector<RegionKey> keys) {
  sort_and_merge(keys);
  const auto old = std::exchange(ties.others, {});
  auto next = old.begin();
  const auto leave_next = [&] {
    note(next->first, next->second);
    (*regions_)[next->first].remove(next->second, false);
    ++next;
  };
  for (const RegionKey& key : keys) {
    while (next != old.end() && (*regions_)[next->first].key() < key) {
      leave_next();
    }
    if (next != old.end() && (*regions_)[next->first].key() == key) {
      ties.others.push_back(*next++);
    } else {
      const RegionIndex region = regions_->with_room(key);
      ties.others.emplace_back(region, (*regions_)[region].add(entity, false));
    }
    note(ties.others.back().first, ties.others.back().second);
  }
  while (next != old.end()) {
    leave_next();
  }
}

void Placements::pass_up(Ties& ties, Entity parent, std::vector<Need> asked) {
  if (!parent) {
    asked.clear();
  } else if (ties.depth > max_guests && !asked.empty()) {
    asked = {everywhere};
  }
  sort_and_merge(asked);
  if (parent != ties.standing.parent || asked != ties.asked) {
    ask(parent, asked, true);
    ask(ties.standing.parent, ties.asked, false);
    ties.asked = std::move(asked);
  }
}

void Placements::ask(Entity parent, std::span<const Need> needs, bool wanted) {
  for (const Need& need : needs) {
    Ties& ties = ties_[parent.id()];
    const std::size_t count = wanted ? ++ties.needs[need] : --ties.needs[need];
    if (count == 0) {
      ties.needs.erase(need);
    }
    if (count == (wanted ? 1 : 0) && !std::exchange(ties.queued, true)) {
      parents_.emplace(ties.depth, parent);
    }
  }
}

}  // namespace orrery::server
