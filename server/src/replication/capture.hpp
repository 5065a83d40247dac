// Follows the world from one snapshot to the next. It moves entities between regions, and notes
// which slots of the watched regions may have changed. It looks only at the entities in the change
// log and at the rows that jobs may have written, and at those on all threads.
#pragma once

#include <vector>

#include <orrery/ecs/detail/change_tracker.hpp>

#include "replication/relocation.hpp"

namespace orrery::server {

/// Only the tick thread uses it, between ticks. Its arguments must outlive it.
class Capture {
 public:
  Capture(World& world, JobPool& pool, const ComponentCodec& codec, RegionGrid& regions,
          Placements& placements, DirtySlots& dirty_slots);

  /// If nothing is `watched`, what jobs write is looked at only now and then.
  void update(bool watched);

 private:
  /// A component whose writes matter.
  struct Subject {
    detail::ComponentId id = detail::no_component;
    /// Its position in the schema, if it is replicated.
    std::optional<std::uint16_t> component{};
    bool gives_standing = false;
  };

  struct alignas(64) Lane {
    /// The indices of the entities that must go to other regions.
    std::vector<std::uint32_t> strays;
  };

  void follow_log(std::span<const detail::Change> changes);
  void follow_writes();
  [[nodiscard]] bool has_boxes(const detail::Rows& rows) const;
  void inspect_boxes(const detail::Rows& piece, unsigned lane);
  void inspect(const Subject& subject, const detail::Rows& rows, unsigned lane);
  /// Each row is either a stray or is noted, with a copy of `Size` bytes of its value.
  template <std::size_t Size, class HasStrayed>
  void inspect_rows(const Subject& subject, const detail::Rows& rows, unsigned lane,
                    HasStrayed has_strayed);

  const detail::Storage* storage_;
  JobPool* pool_;
  const RegionGrid* regions_;
  Placements* placements_;
  DirtySlots* dirty_slots_;
  Relocation relocation_;
  detail::ChangeTracker tracker_;
  std::vector<Subject> subjects_;
  /// By component id: whether a logged change to it matters.
  std::vector<std::uint8_t> relevant_;
  std::vector<Lane> lanes_;
  /// The storage's version when written rows were last looked at, and how many updates ago that
  /// was.
  std::uint64_t inspected_at_ = 0;
  unsigned uninspected_for_ = 0;
};

}  // namespace orrery::server
