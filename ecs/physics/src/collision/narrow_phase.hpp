// Finds the patches of two shapes that may touch within a tick.
//
// Those that are still apart get contacts too, which let them close the gap and no more, so nothing
// tunnels. For a fast shape those are found where it would arrive, because the nearest points of
// where it is now would also stop one that is going to miss.
#pragma once

#include <vector>

#include "collision/convex_contact.hpp"

namespace orrery::physics::detail {

/// How `a` moves in this tick, as seen from `b`.
struct Approach {
  Vec3 motion{};
  /// How much nearer the surfaces may come by turning.
  float turning = 0;
  bool b_is_fixed = false;
  /// The part of `motion` that is due to gravity and forces, which a floor will take away.
  Vec3 pull{};

  /// Surfaces that are further apart than this need no contact.
  [[nodiscard]] float margin() const { return contact_margin + length(motion) + turning; }
  [[nodiscard]] bool is_fast() const { return length_squared(motion) > 0.05F * 0.05F; }
};

/// It holds only scratch memory, so each thread needs its own.
class NarrowPhase {
 public:
  static constexpr std::size_t max_patches = 16;

  struct Result {
    /// They are valid until the next call.
    std::span<const Patch> patches;
    /// No contact is missing whose gap is within this.
    float reach = 0;
  };

  /// `a` must not be a mesh.
  Result collide(const Shape& a, const Pose& pose_a, const Shape& b, const Pose& pose_b,
                 const Approach& approach);

 private:
  void collide_convex(const Convex& a, const Convex& b);
  void collide_mesh(const Convex& a, const Aabb& box, const PlacedMesh& mesh);
  /// How far `a` moves before the contact is looked for. Nothing if it needs none.
  [[nodiscard]] std::optional<Vec3> advance(const Convex& a, const Convex& b) const;
  /// Whether the patch is of the rim of a floor's next tile, which `a` will pass over.
  [[nodiscard]] bool skims(const Convex& a, const Convex& b, const Patch& patch) const;
  void add(const Convex& a, const Convex& b, Patch patch, const Vec3& advanced);

  ConvexContact contact_;
  std::vector<Patch> patches_;
  std::vector<std::uint32_t> triangles_;
  // Of the pair at hand.
  Approach approach_;
  float margin_ = 0;
  float clearance_ = 0;
};

}  // namespace orrery::physics::detail
