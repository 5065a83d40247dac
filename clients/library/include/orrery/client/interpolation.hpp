// Smooth movement between snapshots. Record each snapshot, and draw the world a little in the past:
//
//   options.on_snapshot = [&](const Replica& replica) { interpolation.record(replica); };
//   ...
//   interpolation.each(client.render_tick(), [](std::uint64_t id, const Pose& pose) { ... });
//
// With Options::udp it also reads the poses that datagrams bring between those calls, so do not use
// it while another thread polls the client.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include <orrery/client/replica.hpp>
#include <orrery/protocol/detail/binding.hpp>

namespace orrery::client {

/// Where to draw an entity, in the frame of its parent if it has one.
struct Pose {
  /// The x, y and z, in metres.
  std::array<double, 3> position{};
  /// A quaternion's x, y, z and w.
  std::array<double, 4> rotation{0, 0, 0, 1};
  /// The parent's id, or 0.
  std::uint64_t parent = 0;
  /// True if the entity jumped here, at the last snapshot before this time, and did not pass the
  /// places between.
  bool teleported = false;

  /// Compares all the fields exactly.
  bool operator==(const Pose&) const = default;
};

/// The settings of an Interpolation.
struct InterpolationSettings {
  /// How many ticks before the last snapshot poses can still be asked for.
  std::uint64_t history_ticks = 60;
  /// Any faster move counts as a teleport, even if the server did not flag it.
  double max_metres_per_tick = 2;
  /// For how many ticks past its last known one an entity keeps its speed and spin, before it
  /// stands still. That hides a late snapshot, but overshoots if the entity has stopped or turned.
  double max_extrapolation_ticks = 0;

  ORRERY_DETAIL_BOUND_MEMBERS(history_ticks, max_metres_per_tick)
};

/// Remembers the poses in recent snapshots, and blends between them for any moment.
class Interpolation {
 public:
  /// Starts with no history.
  explicit Interpolation(InterpolationSettings settings = {}) : settings_(settings) {}

  /// Remembers the pose of every entity that has a Position. Call it after each snapshot.
  void record(const Replica& replica);

  /// Returns an entity's pose at a tick, or nothing if it was not in view then. Past the last
  /// snapshot the entity stands still, after any extrapolation.
  [[nodiscard]] std::optional<Pose> at(std::uint64_t id, double tick) const;
  /// Calls `visit` with the pose of each entity that was in view at the tick, in no particular
  /// order.
  void each(double tick, const std::function<void(std::uint64_t id, const Pose&)>& visit) const;
  /// Returns the tick of the entity's newest pose, whether that came by TCP or in a datagram.
  /// Returns nothing for an unknown entity.
  [[nodiscard]] std::optional<std::uint64_t> newest_tick(std::uint64_t id) const;

 private:
  struct Sample {
    std::uint64_t tick = 0;
    Pose pose;
    /// The entity was out of view from this tick until the next sample.
    std::optional<std::uint64_t> gone_at{};
  };

  struct Track {
    /// Oldest first.
    std::vector<Sample> samples;
    /// The entity's Teleport, when last seen.
    std::optional<protocol::Word> teleport;
    std::uint64_t entered_at = 0;
    /// The tick and the number of the last `record` that had it.
    std::uint64_t seen_at = 0;
    std::uint64_t seen_in = 0;
  };

  void extend(Track& track, Sample sample, bool flagged) const;
  [[nodiscard]] std::optional<Pose> pose_at(const Track& track, double tick) const;
  /// The same, with the poses that only datagrams have brought.
  [[nodiscard]] std::optional<Pose> freshest_pose_at(std::uint64_t id, const Track& track,
                                                     double tick) const;
  [[nodiscard]] Pose extrapolate(const Track& track, double tick) const;

  InterpolationSettings settings_;
  std::unordered_map<std::uint64_t, Track> tracks_;
  std::uint64_t latest_tick_ = 0;
  std::uint64_t records_ = 0;
  std::uint64_t world_serial_ = 0;
  std::shared_ptr<const detail::DatagramPoses> datagram_poses_;
};

}  // namespace orrery::client

ORRERY_DETAIL_BINDING(orrery::client::InterpolationSettings, 2);
