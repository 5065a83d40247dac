// The three searches that every query is made of. Each is shown proxies in any order, and keeps the
// nearest hit, with ties going to the lower entity, part and triangle. Each works in a frame around
// its own start.
#pragma once

#include <orrery/physics/collision_world.hpp>

#include "collision/convex.hpp"
#include "space/broad_phase.hpp"
#include "space/proxy.hpp"

namespace orrery::physics::detail {

class Search {
 public:
  /// It may be that of a miss.
  [[nodiscard]] Hit result() const;
  [[nodiscard]] bool found() const { return static_cast<bool>(hit_); }

  /// Nothing further than this can be the result.
  float limit;

 protected:
  Search(const Part& probe, const Pose& pose, float reach);

  /// Calls `find(convex)`, which gives a Hit in the frame, for each piece that may be near enough.
  template <class MeshMeasure, class Find>
  void test_pieces(const Proxy& proxy, float least, const MeshMeasure& measure_for,
                   const Find& find);

  Vec3 origin_;
  // In the frame.
  Convex probe_;
  Aabb box_;

 private:
  Hit hit_;
  std::uint32_t triangle_ = 0;
  /// What was hit, if the hit has no normal yet.
  Convex overlapped_;
};

class RaySearch : public Search {
 public:
  /// The direction has length 1, here and below.
  RaySearch(const Vec3& origin, const Vec3& direction, float reach)
      : Search({}, {origin}, reach), direction_(direction) {}

  [[nodiscard]] PathMeasure measure() const { return {{origin_, origin_}, direction_}; }
  /// `least` is what that measured for the proxy's box.
  void test(const Proxy& proxy, float least);

 private:
  Vec3 direction_;
};

class SweepSearch : public Search {
 public:
  SweepSearch(const Part& probe, const Pose& pose, const Vec3& direction, float reach)
      : Search(probe, pose, reach), direction_(direction) {}

  [[nodiscard]] PathMeasure measure() const { return {shifted(box_, origin_), direction_}; }
  void test(const Proxy& proxy, float least);

 private:
  Vec3 direction_;
};

class NearSearch : public Search {
 public:
  NearSearch(const Part& probe, const Pose& pose, float reach) : Search(probe, pose, reach) {}

  [[nodiscard]] GapMeasure measure() const { return {shifted(box_, origin_), splat(1)}; }
  void test(const Proxy& proxy, float least);
};

}  // namespace orrery::physics::detail
