// The floor: one pair of plain arrays for each kind of entity.
#include <memory>

#include "motion.hpp"

namespace orrery::bench {
namespace {

struct Arrays {
  std::vector<PeerPosition> positions;
  std::vector<PeerVelocity> velocities;
};

}  // namespace

Contender plain_arrays(Motion motion) {
  auto kinds = std::make_shared<std::vector<Arrays>>(motion.kinds);
  for (std::size_t entity = 0; entity < motion.entities; ++entity) {
    Arrays& arrays = (*kinds)[entity % motion.kinds];
    arrays.positions.emplace_back();
    arrays.velocities.push_back(velocity_of<PeerVelocity>(entity));
  }
  const auto run = [kinds] {
    for (Arrays& arrays : *kinds) {
      move_all(arrays.positions.data(), arrays.velocities.data(), arrays.positions.size());
    }
  };
  const auto result = [kinds] {
    std::uint64_t sum = 0;
    for (const Arrays& arrays : *kinds) {
      for (const PeerPosition& position : arrays.positions) {
        sum += digest(position);
      }
    }
    return sum;
  };
  return {"plain arrays", run, result};
}

}  // namespace orrery::bench
