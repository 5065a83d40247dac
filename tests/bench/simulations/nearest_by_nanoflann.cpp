#include "nearest_by_nanoflann.hpp"

#include <array>

#include <nanoflann.hpp>

namespace orrery::bench {
namespace {

/// The peer is told that the world is flat, which Orrery has to find out.
struct FlatCloud {
  std::vector<std::array<float, 2>> points;

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
  [[nodiscard]] float kdtree_get_pt(std::size_t index, std::size_t axis) const {
    return points[index][axis];
  }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

using FlatTree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, FlatCloud>,
                                                     FlatCloud, 2>;

// The fastest of the powers of two for this work. Its default is 10.
constexpr std::size_t leaf_size = 32;

}  // namespace

Contender nanoflann_nearest(const std::shared_ptr<const NearestTask>& task) {
  const auto cloud = std::make_shared<FlatCloud>();
  for (const Vec3& target : task->targets) {
    cloud->points.push_back({target.x, target.z});
  }
  const auto found = std::make_shared<std::vector<std::uint32_t>>(task->heroes.size());
  const auto run = [cloud, found, task] {
    const FlatTree tree(2, *cloud, {leaf_size});
    for (std::size_t index = 0; index < found->size(); ++index) {
      const std::array hero{task->heroes[index].x, task->heroes[index].z};
      float distance_squared = 0;
      tree.knnSearch(hero.data(), 1, &(*found)[index], &distance_squared);
    }
  };
  return {"nanoflann", run, [found, task] { return task->digest(*found); }};
}

}  // namespace orrery::bench
