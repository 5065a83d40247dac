#include "smoother.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <orrery/ecs/elementary.hpp>
#include <orrery/ecs/rotations.hpp>
#include <orrery/ecs/vectors.hpp>

namespace orrery::prediction {
namespace {

/// The seconds in which the drawn tick makes up most of what it has fallen behind by.
constexpr double catch_up_time = 0.25;

}  // namespace

Smoother::Poses Smoother::sample(const History& history) {
  Poses poses;
  if (history.empty()) {
    return poses;
  }
  const std::uint64_t newest = history.rbegin()->first;
  const std::uint64_t oldest = std::max(history.begin()->first, newest - std::min(newest, max_lag));
  tick_ = std::clamp(tick_, static_cast<double>(oldest), static_cast<double>(newest));
  const auto next =
      history.lower_bound(std::min(static_cast<std::uint64_t>(std::ceil(tick_)), newest));
  const Frame& before = next == history.begin() ? next->second : std::prev(next)->second;
  const auto share = static_cast<float>(1 - (static_cast<double>(next->first) - tick_));
  for (const auto& [key, moment] : next->second) {
    Pose& pose = poses[key] = moment.pose;
    const auto earlier = before.find(key);
    if (earlier != before.end() && earlier->second.pose.jumped_at == pose.jumped_at) {
      pose.position = interpolate(earlier->second.pose.position, pose.position, share);
      pose.rotation = slerp(earlier->second.pose.rotation, pose.rotation, share);
    }
  }
  return poses;
}

void Smoother::correct(const History& history, const std::function<void()>& change) {
  // With no frames, as in a bot, nothing has been drawn.
  const Poses before = last_frame_at_ && rules_->smoothing > 0 ? sample(history) : Poses{};
  change();
  Poses offsets;
  for (const auto& [key, pose] : before.empty() ? Poses{} : sample(history)) {
    const auto old = before.find(key);
    if (old == before.end() || old->second.jumped_at != pose.jumped_at) {
      continue;
    }
    const Pose& left = offsets_[key];
    const Pose offset{left.position + (old->second.position - pose.position),
                      normalize_or(left.rotation * old->second.rotation * inverse(pose.rotation)),
                      pose.jumped_at};
    if (length(offset.position) <= rules_->snap) {
      offsets[key] = offset;
    }
  }
  offsets_ = std::move(offsets);
}

Smoother::Poses Smoother::frame(const History& history, double seconds) {
  const double passed = seconds - last_frame_at_.value_or(seconds - 1);
  const double elapsed = passed > 0 ? std::min(passed, 1.0) : 0;
  last_frame_at_ = seconds;
  if (!history.empty()) {
    // It never passes the newest tick, so it settles just as far behind as the inputs are uneven.
    tick_ += elapsed * tick_rate_;
    const double behind = static_cast<double>(history.rbegin()->first) - 1 - tick_;
    tick_ += std::max(behind, 0.0) * std::min(elapsed / catch_up_time, 1.0);
  }
  Poses poses = sample(history);
  for (auto next = offsets_.begin(); next != offsets_.end();) {
    Pose& offset = next->second;
    const float left = exponential(-static_cast<float>(elapsed) / rules_->smoothing);
    offset.position *= left;
    offset.rotation = slerp({}, offset.rotation, left);
    const auto pose = poses.find(next->first);
    if (pose == poses.end() || pose->second.jumped_at != offset.jumped_at ||
        (length(offset.position) < 1e-4F && angle_between(Quat{}, offset.rotation) < 1e-4F)) {
      next = offsets_.erase(next);
      continue;
    }
    pose->second.position += offset.position;
    pose->second.rotation = offset.rotation * pose->second.rotation;
    ++next;
  }
  return poses;
}

}  // namespace orrery::prediction
