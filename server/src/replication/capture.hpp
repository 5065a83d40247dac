// The world as clients see it: a quantised copy, cut into one stream per cell and one for the
// entities that have no position. Each update visits only what may have changed, and encodes the
// streams that did. Only the tick thread uses it, between ticks.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include <orrery/ecs/detail/change_tracker.hpp>
#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/world.hpp>
#include <orrery/protocol/stream_writer.hpp>

#include "replication/blocks.hpp"
#include "replication/cell.hpp"
#include "replication/component_codec.hpp"

namespace orrery::server {

class Capture {
 public:
  /// The world must know all its replicated components by now.
  Capture(World& world, JobPool& pool);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() = default;

  [[nodiscard]] const protocol::Schema& schema() const { return codec_.schema(); }

  /// Catches up with the world. If `encode` is set, returns a block for each stream that changed.
  std::vector<SharedFrame> update(std::uint64_t tick, bool encode);

  /// Every stream as of the last update. A keyframe is encoded again only if its stream changed.
  std::vector<SharedFrame> keyframes();

 private:
  struct Stream {
    /// None for the entities with no position.
    std::optional<Cell> cell;
    protocol::StreamWriter writer;
    SharedFrame keyframe;
  };

  /// Where the copy has an entity.
  struct Placement {
    Stream* stream = nullptr;
    std::uint32_t row = 0;
    std::uint32_t generation = 0;
  };

  void follow_changes(std::span<const detail::Change> changes);
  void follow_writes(std::size_t component);
  void rescan();
  void sync(Entity entity);
  static void withdraw(Placement& placement, bool destroyed);
  [[nodiscard]] bool is_replicated(detail::Location where) const;
  [[nodiscard]] bool belongs(const Placement& placement, detail::Location where) const;
  [[nodiscard]] const Vec3* position_at(detail::Location where) const;
  Stream& stream_for(detail::Location where);

  World* world_;
  JobPool* pool_;
  detail::ComponentId position_;
  ComponentCodec codec_;
  detail::ChangeTracker tracker_;
  std::map<std::optional<Cell>, Stream> streams_;
  std::uint64_t next_stream_id_ = 1;
  /// By entity index.
  std::vector<Placement> placements_;
};

}  // namespace orrery::server
