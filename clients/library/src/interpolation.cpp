#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <orrery/client/interpolation.hpp>

#include "datagram_poses.hpp"

namespace orrery::client {
namespace {

class PoseReader {
 public:
  explicit PoseReader(const protocol::Schema& schema)
      : parent_(protocol::find_field(schema, "Parent", "entity")) {
    for (std::size_t axis = 0; const char* name : {"x", "y", "z", "w"}) {
      position_[axis] = protocol::find_field(schema, "Position", name);
      rotation_[axis++] = protocol::find_field(schema, "Rotation", name);
    }
  }

  [[nodiscard]] std::optional<Pose> read(EntityView entity) const {
    if (!entity.word(position_[0])) {
      return std::nullopt;
    }
    Pose pose{.parent = static_cast<std::uint64_t>(entity.word(parent_).value_or(0))};
    for (std::size_t axis = 0; axis < pose.position.size(); ++axis) {
      pose.position[axis] = entity.number(position_[axis]).value_or(0);
    }
    for (std::size_t axis = 0; axis < pose.rotation.size(); ++axis) {
      pose.rotation[axis] = entity.number(rotation_[axis]).value_or(pose.rotation[axis]);
    }
    return pose;
  }

 private:
  EntityView::Field parent_;
  std::array<EntityView::Field, 4> position_;
  std::array<EntityView::Field, 4> rotation_;
};

// The rotation takes the shorter way round. It is held if either is not finite.
Pose blend(Pose from, const Pose& to, double share) {
  for (std::size_t axis = 0; axis < from.position.size(); ++axis) {
    from.position[axis] = std::lerp(from.position[axis], to.position[axis], share);
  }
  auto& turn = from.rotation;
  const auto dot = [&](const std::array<double, 4>& other) {
    return std::inner_product(turn.begin(), turn.end(), other.begin(), 0.0);
  };
  if (!std::isfinite(dot(to.rotation))) {
    return from;
  }
  const double side = dot(to.rotation) < 0 ? -1 : 1;
  for (std::size_t axis = 0; axis < turn.size(); ++axis) {
    turn[axis] = std::lerp(turn[axis], side * to.rotation[axis], share);
  }
  if (const double length = std::sqrt(dot(turn)); length > 0) {
    std::ranges::for_each(turn, [length](double& part) { part /= length; });
  }
  return from;
}

}  // namespace

void Interpolation::record(const Replica& replica) {
  const PoseReader reader(replica.schema());
  const auto teleport_field = protocol::find_field(replica.schema(), "Teleport", "tick");
  const std::uint64_t now = replica.tick();
  const bool moved = std::exchange(world_serial_, replica.world_serial()) != replica.world_serial();
  // The tick falls if the server has restarted, or a recording has gone back.
  if (now < std::exchange(latest_tick_, now) || moved) {
    tracks_.clear();
  }
  ++records_;
  datagram_poses_ = replica.poses_from_datagrams();
  replica.each([&](EntityView entity) {
    const std::optional<Pose> pose = reader.read(entity);
    if (!pose) {
      return;
    }
    const std::optional<protocol::Word> teleport = entity.word(teleport_field);
    Track& track = tracks_[entity.id()];
    if (track.samples.empty()) {
      track = {{{entity.tick(), *pose}}, teleport, entity.tick()};
    } else if (entity.tick() > track.samples.back().tick) {
      extend(track, {entity.tick(), *pose}, teleport && teleport != track.teleport);
      track.teleport = teleport;
    } else {
      track.samples.back().gone_at.reset();
    }
    track.seen_at = now;
    track.seen_in = records_;
  });
  for (auto entry = tracks_.begin(); entry != tracks_.end();) {
    Track& track = entry->second;
    // A paused world repeats its tick, and entities still leave when the views move.
    if (track.seen_in + 1 == records_) {
      track.samples.back().gone_at = now;
    }
    entry = now - track.seen_at > settings_.history_ticks ? tracks_.erase(entry) : std::next(entry);
  }
}

void Interpolation::extend(Track& track, Sample sample, bool flagged) const {
  std::vector<Sample>& samples = track.samples;
  const Sample& last = samples.back();
  const auto& [from, to] = std::tie(last.pose.position, sample.pose.position);
  const double distance = std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
  const double reach = settings_.max_metres_per_tick * static_cast<double>(sample.tick - last.tick);
  sample.pose.teleported = !last.gone_at && (flagged || sample.pose.parent != last.pose.parent ||
                                             !std::isfinite(distance) || distance > reach);
  // Two samples are enough for any length of rest.
  const auto rests = [&](const Sample& old) { return old.pose == sample.pose && !old.gone_at; };
  if (samples.size() >= 2 && rests(last) && rests(samples[samples.size() - 2])) {
    samples.pop_back();
  }
  samples.push_back(sample);
  while (samples.size() > 2 && sample.tick - samples[1].tick >= settings_.history_ticks) {
    samples.erase(samples.begin());
  }
}

std::optional<Pose> Interpolation::pose_at(const Track& track, double tick) const {
  if (tick < static_cast<double>(track.entered_at)) {
    return std::nullopt;
  }
  const auto time_of = [](const Sample& sample) { return static_cast<double>(sample.tick); };
  const auto next = std::ranges::upper_bound(track.samples, tick, {}, time_of);
  if (next == track.samples.begin()) {
    return next->pose;
  }
  const Sample& last = *std::prev(next);
  if (last.gone_at) {
    return tick < static_cast<double>(*last.gone_at) ? std::optional(last.pose) : std::nullopt;
  }
  if (next == track.samples.end()) {
    return extrapolate(track, tick);
  }
  if (next->pose.teleported) {
    return last.pose;
  }
  return blend(last.pose, next->pose, (tick - time_of(last)) / (time_of(*next) - time_of(last)));
}

std::optional<Pose> Interpolation::freshest_pose_at(std::uint64_t id, const Track& track,
                                                    double tick) const {
  if (!datagram_poses_) {
    return pose_at(track, tick);
  }
  const auto time_of = [](const Sample& sample) { return static_cast<double>(sample.tick); };
  const auto next = std::ranges::upper_bound(track.samples, tick, {}, time_of);
  if (next == track.samples.begin() || std::prev(next)->gone_at) {
    return pose_at(track, tick);
  }
  const bool is_last = next == track.samples.end();
  const auto fresher =
      datagram_poses_->between(id, std::prev(next)->tick, is_last ? UINT64_MAX : next->tick);
  if (fresher.empty()) {
    return pose_at(track, tick);
  }
  Track finer{{*std::prev(next)}, track.teleport, track.entered_at};
  for (const auto& [own_tick, pose] : fresher) {
    if (time_of(finer.samples.back()) > tick) {
      break;
    }
    extend(finer, {own_tick, pose}, false);
  }
  if (!is_last) {
    finer.samples.push_back(*next);
  }
  return pose_at(finer, tick);
}

std::optional<std::uint64_t> Interpolation::newest_tick(std::uint64_t id) const {
  const auto found = tracks_.find(id);
  if (found == tracks_.end()) {
    return std::nullopt;
  }
  const Sample& last = found->second.samples.back();
  if (!datagram_poses_ || last.gone_at) {
    return last.tick;
  }
  const auto fresher = datagram_poses_->between(id, last.tick, UINT64_MAX);
  return fresher.empty() ? last.tick : fresher.back().tick;
}

Pose Interpolation::extrapolate(const Track& track, double tick) const {
  const Sample& last = track.samples.back();
  const double past =
      std::min(tick - static_cast<double>(last.tick), settings_.max_extrapolation_ticks);
  if (!std::isfinite(past) || past <= 0 || track.samples.size() < 2 || last.pose.teleported) {
    return last.pose;
  }
  const Sample& before = track.samples[track.samples.size() - 2];
  return before.gone_at
             ? last.pose
             : blend(last.pose, before.pose, -past / static_cast<double>(last.tick - before.tick));
}

std::optional<Pose> Interpolation::at(std::uint64_t id, double tick) const {
  const auto found = tracks_.find(id);
  return found != tracks_.end() ? freshest_pose_at(id, found->second, tick) : std::nullopt;
}

void Interpolation::each(double tick,
                         const std::function<void(std::uint64_t, const Pose&)>& visit) const {
  for (const auto& [id, track] : tracks_) {
    if (const std::optional<Pose> pose = freshest_pose_at(id, track, tick)) {
      visit(id, *pose);
    }
  }
}

}  // namespace orrery::client
