// Smooth movement between snapshots. Record each snapshot, and draw the world a little in the past:
//
//   options.on_snapshot = [&](const Replica& replica) { interpolation.record(replica); };
//   ...
//   const double tick = client.server_tick() - (2.0 * client.server().ticks_per_snapshot);
//   interpolation.each(tick, [](std::uint64_t id, const Pose& pose) { ... });
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include <orrery/client/replica.hpp>

namespace orrery::client {

/// Local to the parent, if there is one.
struct Pose {
  std::array<double, 3> position{};
  /// x, y, z and w.
  std::array<double, 4> rotation{0, 0, 0, 1};
  std::uint64_t parent = 0;
  /// It jumped here, at the last snapshot before this time, and did not pass the places between.
  bool teleported = false;

  bool operator==(const Pose&) const = default;
};

struct InterpolationSettings {
  /// How far back it can look.
  std::uint64_t history_ticks = 60;
  /// Any faster move counts as a teleport, even if the server did not flag it.
  double max_metres_per_tick = 2;
};

class Interpolation {
 public:
  explicit Interpolation(InterpolationSettings settings = {}) : settings_(settings) {}

  /// Takes in every entity that has a Position.
  void record(const Replica& replica);

  /// Nothing if the entity was not in view then. Past the last snapshot it stands still.
  [[nodiscard]] std::optional<Pose> at(std::uint64_t id, double tick) const;
  void each(double tick, const std::function<void(std::uint64_t id, const Pose&)>& visit) const;

 private:
  struct Sample {
    std::uint64_t tick = 0;
    Pose pose;
  };

  struct Track {
    /// Oldest first.
    std::vector<Sample> samples;
    /// The entity's Teleport, when last seen.
    std::optional<protocol::Word> teleport;
    std::uint64_t entered_at = 0;
    std::uint64_t seen_at = 0;
    std::optional<std::uint64_t> gone_at;
  };

  void extend(Track& track, Sample sample, bool flagged) const;
  static std::optional<Pose> pose_at(const Track& track, double tick);

  InterpolationSettings settings_;
  std::unordered_map<std::uint64_t, Track> tracks_;
  std::uint64_t latest_tick_ = 0;
};

}  // namespace orrery::client
