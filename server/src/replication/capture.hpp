// Follows the world from one snapshot to the next. It moves entities between regions, and notes
// which slots of the watched regions may have changed. It looks only at the entities in the change
// log and at the rows that jobs may have written, and at those on all threads.
#pragma once

#include <vector>

#include <orrery/ecs/detail/change_tracker.hpp>
#include <orrery/ecs/job_pool.hpp>

#include "replication/placements.hpp"

namespace orrery::server {

/// Only the tick thread uses it, between ticks. Its arguments must outlive it.
class Capture {
 public:
  Capture(World& world, JobPool& pool, const ComponentCodec& codec, Placements& placements);

  void update();

 private:
  /// A component whose writes matter.
  struct Subject {
    detail::ComponentId id = detail::no_component;
    /// Its position in the schema, if it is replicated.
    std::optional<std::uint16_t> component{};
    bool gives_standing = false;
  };

  struct Piece {
    const Subject* subject;
    detail::Rows rows;
  };

  void follow_log(std::span<const detail::Change> changes);
  void follow_writes();
  void inspect(const Piece& piece, unsigned lane);
  /// Each row is either a stray or is touched, with a copy of `Size` bytes of its value.
  template <std::size_t Size, class HasStrayed>
  void inspect_rows(const Piece& piece, unsigned lane, HasStrayed has_strayed);
  void sync_listed();

  const detail::Storage* storage_;
  JobPool* pool_;
  Placements* placements_;
  detail::ChangeTracker tracker_;
  std::vector<Subject> subjects_;
  /// By component id: whether a logged change to it matters.
  std::vector<bool> relevant_;

  std::vector<Piece> pieces_;
  /// By lane: the entities that must go to other regions.
  std::vector<std::vector<Entity>> strays_;
  std::vector<Entity> listed_;
};

}  // namespace orrery::server
