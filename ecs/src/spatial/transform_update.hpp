// Brings LocalToWorld up to date, in three passes over the blocks whose versions have moved:
//
// 1. Roots, in parallel.
// 2. Entities with both a parent and children, on one thread, each after its ancestors. One whose
//    matrix comes out different passes the work on to its children; one that does not ends it.
// 3. Leaves, in parallel. They are most of a wide hierarchy.
#pragma once

#include <cstdint>
#include <vector>

#include <orrery/ecs/detail/selection.hpp>
#include <orrery/ecs/job_pool.hpp>

namespace orrery::detail {

class TransformUpdate {
 public:
  TransformUpdate(Storage& storage, JobPool& pool);

  /// `version` is that at which all were last up to date. It is moved on.
  void run(std::uint64_t& version);

 private:
  struct Piece {
    Rows rows;
    /// Where its rows' flags begin in `moved_flags_`.
    std::size_t first_flag;
  };

  /// Finds the written rows among the entities that have, or lack, a parent and children.
  void find_pieces(bool with_parent, bool with_children);
  void update_pieces();
  void settle(Entity entity);
  void settle_one(Entity entity);
  void pass_down(Entity parent);

  Storage* storage_;
  JobPool* pool_;
  Selection all_;
  std::uint64_t since_ = 0;
  std::uint64_t version_ = 0;

  std::vector<Piece> pieces_;
  std::vector<std::uint8_t> moved_flags_;
  /// Parents whose matrix has changed, and whose children have yet to follow.
  std::vector<Entity> moved_;
  std::vector<Entity> path_;
  /// By entity index: the version of the last update that gave it its final matrix.
  std::vector<std::uint64_t> settled_;
};

}  // namespace orrery::detail
