// Where the rewindable entities were at the end of each recent tick, which is what that tick's
// snapshot shows. Poses are local to parents, as clients get them, so ancestors are kept too.
//
// An entity has a sample only for the ticks in which it changed, and at most one for each tick that
// is kept.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <orrery/ecs/byte_stream.hpp>
#include <orrery/ecs/detail/past.hpp>

namespace orrery::detail {

struct LocalPose {
  Vec3 position{};
  Quat rotation{};
  Vec3 scale{1, 1, 1};
  Entity parent{};
  /// Its Teleport's tick plus 1, or 0 if it has none.
  std::uint64_t teleport = 0;

  bool operator==(const LocalPose&) const = default;
};

class PoseHistory {
 public:
  static constexpr std::string_view resource = "rewind";
  static constexpr unsigned version = 1;

  void save(ByteWriter& out) const;
  /// Throws Error if the bytes are not in order.
  void load(ByteReader& in, unsigned saved_version);

  /// Adds the world's tick, and forgets those before `keep_from`. The entities are in the order of
  /// their ids, each once.
  void record(const World& world, std::span<const Entity> entities, std::uint64_t keep_from,
              float max_metres_per_tick);

  // The ticks that it has. Both are 0 until it has any.
  [[nodiscard]] std::uint64_t oldest() const { return oldest_; }
  [[nodiscard]] std::uint64_t latest() const { return latest_; }
  [[nodiscard]] std::span<const Trail> trails() const { return trails_; }

  /// As a client draws it, `share` of the way from one snapshot to the next. Nothing if the first
  /// does not have the entity.
  [[nodiscard]] std::optional<LocalPose> between(Entity entity, std::uint64_t from,
                                                 std::uint64_t to, double share) const;

 private:
  struct Sample {
    std::uint64_t tick = 0;
    LocalPose pose{};
  };

  struct Track {
    Entity entity{};
    /// The last tick that had it. It stays a while after that, for those that were its children.
    std::uint64_t until = 0;
    /// Oldest first, and never empty. Each holds until the next.
    std::vector<Sample> samples{};

    /// Null if it was not there yet.
    [[nodiscard]] const LocalPose* at(std::uint64_t tick) const;
    void extend(const Sample& sample, std::uint64_t keep_from);
    [[nodiscard]] Trail trail() const;
  };

  void list_trails();

  std::uint64_t oldest_ = 0;
  std::uint64_t latest_ = 0;
  float max_metres_per_tick_ = 0;
  /// In the order of their entities' ids.
  std::vector<Track> tracks_;

  // These are not state.
  /// One for each track.
  std::vector<Trail> trails_;
  std::vector<Track> spare_;
};

}  // namespace orrery::detail
