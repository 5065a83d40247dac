#include "players/scenery_search.hpp"

#include <algorithm>
#include <cmath>

#include <orrery/ecs/seat.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/physics/detail/colliders_near.hpp>

namespace orrery::server {

ScenerySearch::ScenerySearch(World& world, const detail::PredictionCodec& codec)
    : world_(&world),
      predicted_(world.storage(),
                 detail::make_filter<With<Predicted, Owner>>(world.storage().registry())) {
  for (const detail::PredictionCodec::Kind& kind : codec.kinds()) {
    if (kind.use != detail::PredictedUse::scenery) {
      continue;
    }
    if (kind.type == &component_type<physics::Collider>) {
      has_colliders_ = true;
    } else {
      const detail::Filter filter{.has = {world.storage().registry().find(*kind.type)}};
      marked_.emplace_back(kind.type, detail::Selection(world.storage(), filter));
    }
  }
}

void ScenerySearch::refresh() {
  by_owner_.clear();
  predicted_.each_run([this](const detail::Rows& rows) {
    for (const Entity entity : rows.entities()) {
      by_owner_.emplace(world_->get<Owner>(entity).player, entity);
    }
  });
  placed_.clear();
  everywhere_.clear();
  for (auto& marked : marked_) {
    marked.second.each_run([&](const detail::Rows& rows) {
      for (const Entity entity : rows.entities()) {
        const std::optional<Vec3> position = position_of(entity);
        if (!position || marked.first->singleton) {
          everywhere_.push_back(entity);
        } else if (!std::isnan(position->x)) {
          placed_.push_back({*position, entity});
        }
      }
    });
  }
  std::ranges::sort(placed_, {}, [](const Place& place) { return place.position.x; });
  if (has_colliders_) {
    colliders_.emplace(*world_);
  }
}

std::optional<Vec3> ScenerySearch::position_of(Entity entity) const {
  if (const auto* transform = world_->find<LocalToWorld>(entity);
      transform != nullptr && parent_of(entity)) {
    return transform->position();
  }
  const auto* position = world_->find<Position>(entity);
  return position != nullptr ? std::optional<Vec3>(*position) : std::nullopt;
}

Entity ScenerySearch::parent_of(Entity entity) const {
  const auto* parent = world_->find<Parent>(entity);
  return parent != nullptr ? parent->entity : Entity{};
}

std::vector<Entity> ScenerySearch::owned_by(Entity player) const {
  std::vector<Entity> owned{player};
  for (auto [next, end] = by_owner_.equal_range(player); next != end; ++next) {
    if (next->second != player && is_visible(next->second, player)) {
      owned.push_back(next->second);
    }
  }
  std::sort(owned.begin() + 1, owned.end());
  return owned;
}

std::vector<Entity> ScenerySearch::around(std::span<const Entity> owned, float reach) const {
  std::vector<Entity> found = everywhere_;
  const auto x_of = [](const Place& place) { return place.position.x; };
  for (const Entity entity : owned) {
    found.push_back(entity);
    const std::optional<Vec3> centre = position_of(entity);
    if (!centre) {
      continue;
    }
    for (auto next = std::ranges::lower_bound(placed_, centre->x - reach, {}, x_of);
         next != placed_.end() && next->position.x <= centre->x + reach; ++next) {
      if (length_squared(next->position - *centre) <= reach * reach) {
        found.push_back(next->entity);
      }
    }
    if (colliders_) {
      physics::detail::add_colliders_near(*colliders_, *centre, reach, found);
    }
  }
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (const Entity parent = parent_of(found[index])) {
      found.push_back(parent);
    }
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

bool ScenerySearch::is_visible(Entity entity, Entity player) const {
  const auto* seat = world_->find<Seat>(player);
  const Teams teams = seat != nullptr ? seat->teams : 0;
  for (; entity; entity = parent_of(entity)) {
    const auto* audience = world_->find<Audience>(entity);
    const auto* owner = world_->find<Owner>(entity);
    const bool admitted = audience == nullptr || (audience->teams & teams) != 0 ||
                          (owner != nullptr && owner->player == player);
    if (!admitted || !world_->alive(entity) || world_->has<Disabled>(entity) ||
        world_->has<Prefab>(entity) || world_->has<Destroyed>(entity)) {
      return false;
    }
  }
  return true;
}

}  // namespace orrery::server
