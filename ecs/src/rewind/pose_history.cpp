#include "rewind/pose_history.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <orrery/ecs/rotations.hpp>
#include <orrery/ecs/teleport.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/ecs/world.hpp>

namespace orrery::detail {
namespace {

template <class T>
T held_or_default(const World& world, Entity entity) {
  const T* value = world.find<T>(entity);
  return value != nullptr ? *value : T{};
}

LocalPose local_pose_of(const World& world, Entity entity) {
  const auto scale = held_or_default<Scale>(world, entity);
  const auto* teleport = world.find<Teleport>(entity);
  return {held_or_default<Position>(world, entity),
          held_or_default<Rotation>(world, entity),
          {scale.x, scale.y, scale.z},
          held_or_default<Parent>(world, entity).entity,
          teleport != nullptr ? teleport->tick + 1 : 0};
}

// These two follow the clients' interpolation, and must change with it.

bool is_jump(const LocalPose& from, const LocalPose& to, float reach) {
  const float distance = length(to.position - from.position);
  return (to.teleport != 0 && to.teleport != from.teleport) || to.parent != from.parent ||
         !std::isfinite(distance) || distance > reach;
}

LocalPose blended(LocalPose from, const LocalPose& to, double share) {
  const auto mix = [share](double first, double second) {
    return static_cast<float>(first + ((second - first) * share));
  };
  const auto [x, y, z] = from.position;
  from.position = {mix(x, to.position.x), mix(y, to.position.y), mix(z, to.position.z)};
  const Quat a = from.rotation;
  const Quat& b = to.rotation;
  const float agreement = (a.x * b.x) + (a.y * b.y) + (a.z * b.z) + (a.w * b.w);
  if (!std::isfinite(agreement)) {
    return from;
  }
  const float side = agreement < 0 ? -1 : 1;
  from.rotation = normalize_or(
      Quat{mix(a.x, side * b.x), mix(a.y, side * b.y), mix(a.z, side * b.z), mix(a.w, side * b.w)});
  return from;
}

}  // namespace

const LocalPose* PoseHistory::Track::at(std::uint64_t tick) const {
  const auto next = std::ranges::upper_bound(samples, tick, {}, &Sample::tick);
  return next != samples.begin() ? &std::prev(next)->pose : nullptr;
}

void PoseHistory::Track::extend(const Sample& sample, std::uint64_t keep_from) {
  // One that has been away enters anew, as it does in a client.
  if (until + 1 != sample.tick) {
    samples.clear();
  }
  until = sample.tick;
  if (samples.empty() || samples.back().pose != sample.pose) {
    samples.push_back(sample);
  }
  const auto later = std::ranges::upper_bound(samples, keep_from, {}, &Sample::tick);
  if (later != samples.begin()) {
    samples.erase(samples.begin(), std::prev(later));
  }
}

Trail PoseHistory::Track::trail() const {
  constexpr float far = std::numeric_limits<float>::max();
  Vec3 low{far, far, far};
  Vec3 high = -low;
  for (const Sample& sample : samples) {
    if (sample.pose.parent) {
      return {entity, {-far, -far, -far}, {far, far, far}};
    }
    const auto [x, y, z] = sample.pose.position;
    low = {std::min(low.x, x), std::min(low.y, y), std::min(low.z, z)};
    high = {std::max(high.x, x), std::max(high.y, y), std::max(high.z, z)};
  }
  return {entity, low, high};
}

void PoseHistory::record(const World& world, std::span<const Entity> entities,
                         std::uint64_t keep_from, float max_metres_per_tick) {
  const std::uint64_t tick = world.time().tick;
  if (latest_ == 0 || latest_ + 1 != tick) {
    tracks_.clear();
    oldest_ = tick;
  }
  oldest_ = std::max(oldest_, keep_from);
  latest_ = tick;
  max_metres_per_tick_ = max_metres_per_tick;

  tracks_.swap(spare_);
  auto old = spare_.begin();
  const auto pass_old = [&] {
    if (old->until >= oldest_) {
      tracks_.push_back(std::move(*old));
    }
    ++old;
  };
  for (const Entity entity : entities) {
    while (old != spare_.end() && old->entity < entity) {
      pass_old();
    }
    const bool known = old != spare_.end() && old->entity == entity;
    tracks_.push_back(known ? std::move(*old++) : Track{entity});
    tracks_.back().extend({tick, local_pose_of(world, entity)}, oldest_);
  }
  while (old != spare_.end()) {
    pass_old();
  }
  spare_.clear();
  list_trails();
}

void PoseHistory::list_trails() {
  trails_.clear();
  for (const Track& track : tracks_) {
    trails_.push_back(track.trail());
  }
}

std::optional<LocalPose> PoseHistory::between(Entity entity, std::uint64_t from, std::uint64_t to,
                                              double share) const {
  const auto track = std::ranges::lower_bound(tracks_, entity, {}, &Track::entity);
  if (track == tracks_.end() || track->entity != entity || track->until < from) {
    return std::nullopt;
  }
  const LocalPose* first = track->at(from);
  if (first == nullptr) {
    return std::nullopt;
  }
  const LocalPose* second = track->at(to);
  const float reach = max_metres_per_tick_ * static_cast<float>(to - from);
  return first == second || is_jump(*first, *second, reach) ? *first
                                                            : blended(*first, *second, share);
}

void PoseHistory::save(ByteWriter& out) const {
  out.write(oldest_, latest_, max_metres_per_tick_, std::uint64_t{tracks_.size()});
  for (const Track& track : tracks_) {
    out.write(track.entity, track.until, std::uint64_t{track.samples.size()});
    for (const auto& [tick, pose] : track.samples) {
      out.write(tick, pose.position, pose.rotation, pose.scale, pose.parent, pose.teleport);
    }
  }
}

void PoseHistory::load(ByteReader& in, unsigned /*saved_version*/) {
  const auto expect = [](bool condition) {
    if (!condition) {
      throw Error("its entities or its ticks are out of order");
    }
  };
  std::uint64_t tracks = 0;
  in.read(oldest_, latest_, max_metres_per_tick_, tracks);
  expect(oldest_ <= latest_);
  for (; tracks != 0; --tracks) {
    Track track;
    std::uint64_t samples = 0;
    in.read(track.entity, track.until, samples);
    expect(samples != 0 && track.until <= latest_ &&
           (tracks_.empty() || tracks_.back().entity < track.entity));
    for (; samples != 0; --samples) {
      Sample sample;
      LocalPose& pose = sample.pose;
      in.read(sample.tick, pose.position, pose.rotation, pose.scale, pose.parent, pose.teleport);
      expect(sample.tick <= track.until &&
             (track.samples.empty() || track.samples.back().tick < sample.tick));
      track.samples.push_back(sample);
    }
    tracks_.push_back(std::move(track));
  }
  list_trails();
}

}  // namespace orrery::detail
