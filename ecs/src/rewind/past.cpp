#include <algorithm>
#include <cmath>

#include <orrery/ecs/audience.hpp>
#include <orrery/ecs/rewind.hpp>
#include <orrery/ecs/rotations.hpp>
#include <orrery/ecs/transform.hpp>

#include "rewind/pose_history.hpp"
#include "spatial/point_tree_nodes.hpp"

namespace orrery::detail {
namespace {

// World::find would refuse a job, which cannot declare these. Its system has done that.
template <class T>
const T* peek(const World& world, Entity entity) {
  return world.storage().find<T>(entity, component_type<T>);
}

Vec3 carried_by(const LocalPose& pose, const Vec3& v) {
  return pose.rotation * Vec3{v.x * pose.scale.x, v.y * pose.scale.y, v.z * pose.scale.z};
}

const PoseHistory& history_in(World& world) {
  Rewinder::require_module(world);
  return *Resource<const PoseHistory>(world);
}

template <class... Components>
void declare_lookups(SystemSetup& setup) {
  (static_cast<void>(Parameter<Lookup<Components>>(setup)), ...);
}

}  // namespace

Past::Lineage Past::lineage_of(Entity entity) const {
  Lineage lineage;
  while (entity) {
    lineage.own |= entity == viewer_ || entity == player_;
    if (const auto* mark = peek<Rewindable>(*world_, entity)) {
      lineage.rewindable = true;
      lineage.since = std::max(lineage.since, mark->since);
    }
    const auto* parent = peek<Parent>(*world_, entity);
    entity = parent != nullptr ? parent->entity : Entity{};
  }
  return lineage;
}

bool Past::is_displaced(Entity entity) const {
  const Lineage lineage = lineage_of(entity);
  return lineage.own || (lineage.rewindable && history_ != nullptr);
}

std::span<const Trail> Past::trails() const {
  return history_ != nullptr ? history_->trails() : std::span<const Trail>();
}

std::optional<PastPose> Past::pose_of(Entity entity) const {
  if (history_ == nullptr) {
    return std::nullopt;
  }
  if (const Lineage lineage = lineage_of(entity);
      lineage.own || !lineage.rewindable || lineage.since > from_) {
    return std::nullopt;
  }
  const double share = (tick_ - static_cast<double>(from_)) / static_cast<double>(to_ - from_);
  std::optional<LocalPose> local = history_->between(entity, from_, to_, share);
  if (!local) {
    return std::nullopt;
  }
  PastPose pose{local->position, normalize_or(local->rotation)};
  if (local->parent) {
    // These are the columns of the LocalToWorld that it would have had.
    Vec3 ahead = carried_by(*local, {0, 0, 1});
    Vec3 above = carried_by(*local, {0, 1, 0});
    // Only a damaged save has a chain that is longer than that.
    for (std::size_t left = trails().size(); local->parent; --left) {
      local = history_->between(local->parent, from_, to_, share);
      if (!local || left == 0) {
        return std::nullopt;
      }
      pose.position = local->position + carried_by(*local, pose.position);
      ahead = carried_by(*local, ahead);
      above = carried_by(*local, above);
    }
    pose.rotation = normalize_or(look_rotation(ahead, above));
  }
  return tree::finite(pose.position) ? std::optional(pose) : std::nullopt;
}

void Rewinder::require_module(const World& world) {
  if (!rewinds(world)) {
    throw Error("takes a Rewind in a world that does not rewind: add module.use(install_rewind)");
  }
}

Rewinder::Rewinder(World& world) : world_(&world), history_(&history_in(world)) {}

Rewinder::Rewinder(SystemSetup& setup) : Rewinder(setup.host()) {
  setup.uses(&Resource<const PoseHistory>::type, false);
  declare_lookups<Rewindable, ViewDelay, Owner>(setup);
}

Past Rewinder::past_of(Entity viewer, std::optional<double> tick) const {
  Past past;
  past.world_ = world_;
  past.viewer_ = viewer;
  const auto* owner = peek<Owner>(*world_, viewer);
  past.player_ = owner != nullptr && owner->player ? owner->player : viewer;

  // A history that is not up to date has had its system switched off.
  const std::uint64_t latest = history_->latest();
  const bool recent = latest != 0 && latest + 1 >= world_->time().tick;
  past.tick_ = static_cast<double>(recent ? latest + 1 : world_->time().tick);
  const auto* delay = peek<ViewDelay>(*world_, past.player_);
  if (!recent || delay == nullptr) {
    return past;
  }
  const bool named = tick && std::isfinite(*tick);
  const double behind =
      std::min<double>(named ? past.tick_ - *tick : delay->ticks, delay->allowed_ticks);
  if (!(behind > 0)) {
    return past;
  }
  past.history_ = history_;
  past.tick_ = std::clamp(past.tick_ - behind, static_cast<double>(history_->oldest()),
                          static_cast<double>(latest));

  const auto whole = static_cast<std::uint64_t>(past.tick_);
  const std::uint64_t interval = std::max(delay->ticks_per_snapshot, 1U);
  past.from_ = whole - (whole % interval);
  past.to_ = past.from_ + interval;
  // A client that draws past its last snapshot is guessing, and the truth is the best match.
  if (past.from_ < history_->oldest() || past.to_ > latest) {
    past.from_ = whole;
    past.to_ = whole + 1;
  }
  return past;
}

}  // namespace orrery::detail
