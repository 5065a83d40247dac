#include "crowd.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <orrery/ecs/appearance.hpp>
#include <orrery/ecs/replication_bounds.hpp>
#include <orrery/ecs/shapes.hpp>
#include <orrery/navigation.hpp>

namespace crowd {
namespace {

using namespace orrery;
using namespace orrery::navigation;

/// A building's plot, in whole metres.
struct Plot {
  float x;
  float z;
  float width;
  float depth;
};

struct Layout {
  float side = 0;
  std::vector<Square> squares;
  std::vector<Plot> plots;

  [[nodiscard]] float walkable_area() const {
    float area = side * side;
    for (const Plot& plot : plots) {
      area -= plot.width * plot.depth;
    }
    return area;
  }
};

/// Where each block of houses begins along one axis, and how long it is.
std::vector<std::pair<float, float>> blocks_along(float side, Random random) {
  std::vector<std::pair<float, float>> blocks;
  for (float start = 8; side - start > 20;) {
    const float length = std::min(std::floor(random.uniform(18, 30)), side - start - 8);
    blocks.emplace_back(start, length);
    start += length + std::floor(random.uniform(12, 18));
  }
  return blocks;
}

Layout lay_out(const Town& town, float side, Random random) {
  Layout layout{side, {}, {}};
  const auto across = static_cast<std::uint32_t>(std::ceil(std::sqrt(town.squares)));
  const std::uint32_t down = (town.squares + across - 1) / across;
  const float radius = side / static_cast<float>(8 * across);
  for (std::uint32_t index = 0; index < town.squares; ++index) {
    const std::uint32_t row = index / across;
    const Vec3 place{
        (static_cast<float>(index % across) + random.uniform(0.35F, 0.65F)) /
            static_cast<float>(across),
        0, (static_cast<float>(row) + random.uniform(0.35F, 0.65F)) / static_cast<float>(down)};
    layout.squares.push_back({place * side, radius});
  }
  const auto columns = blocks_along(side, random.fork(1));
  for (const auto& [z, depth] : blocks_along(side, random.fork(2))) {
    for (const auto& [x, width] : columns) {
      // A block is four houses. Some are missing, and none stands on a square.
      Random block = random.fork(static_cast<std::uint64_t>((x * 8192) + z));
      const float left = std::floor(width * block.uniform(0.35F, 0.65F));
      const float near = std::floor(depth * block.uniform(0.35F, 0.65F));
      for (const Plot& plot : {Plot{x, z, left, near}, Plot{x + left, z, width - left, near},
                               Plot{x, z + near, left, depth - near},
                               Plot{x + left, z + near, width - left, depth - near}}) {
        const Aabb box{{plot.x, 0, plot.z}, {plot.x + plot.width, 0, plot.z + plot.depth}};
        if (block.chance(0.92F) && std::ranges::none_of(layout.squares, [&](const Square& square) {
              return distance(closest_point(box, square.centre), square.centre) < square.radius;
            })) {
          layout.plots.push_back(plot);
        }
      }
    }
  }
  return layout;
}

/// The largest that is dense enough.
Layout lay_out(const Town& town, const Random& random) {
  constexpr float smallest = 100;
  const float area = static_cast<float>(town.people) / town.density;
  float side = std::clamp(std::floor(square_root(2 * area)), smallest, float{NavGrid::max_side});
  Layout layout = lay_out(town, side, random);
  while (layout.walkable_area() > area && side > smallest) {
    side -= std::ceil(side / 400);
    layout = lay_out(town, side, random);
  }
  return layout;
}

Appearance look_of(std::uint32_t square) {
  const auto part = [square](float shift) {
    return static_cast<std::uint8_t>(
        160 + (95 * sin_cos((static_cast<float>(square) * 2.4F) + shift).cos));
  };
  return {Shape::circle, {part(0), part(2.1F), part(4.2F)}, 0.5F};
}

void build_town(World& world) {
  const Entity entity = world.holder<Town>();
  Town town = world.get<Town>(entity);
  town.squares = std::clamp(town.squares, 2U, 64U);
  Random random(world.settings().seed);
  Layout layout = lay_out(town, random.fork(0));
  const Vec3 corner{-std::floor(layout.side / 2), 0, -std::floor(layout.side / 2)};
  for (Square& square : layout.squares) {
    square.centre += corner;
  }
  world.add<Square>(entity, layout.squares);
  const auto cells = static_cast<int>(layout.side);
  world.add(entity, Position{corner});
  world.add(entity, NavGrid{.columns = cells, .rows = cells});
  world.add(entity, ReplicationBounds{{layout.side, 1, layout.side},
                                      Vec3{layout.side, 0, layout.side} / 2});
  for (const Plot& plot : layout.plots) {
    const Vec3 size{plot.width, std::floor(random.uniform(3, 9)), plot.depth};
    world.create(Position{corner + Vec3{plot.x, 0, plot.z} + (size / 2)}, NavObstacle{size},
                 ReplicationBounds{size});
  }

  const Navigator navigator(world);
  for (std::uint32_t made = 0; made < town.people;) {
    const Vec3 place =
        corner + Vec3{random.uniform(0, layout.side), 0.25F, random.uniform(0, layout.side)};
    if (navigator.clear_line(place, place)) {
      const std::uint32_t square = made++ % town.squares;
      const Agent agent{.speed = random.uniform(1.2F, 1.7F),
                        .stop_distance = layout.squares[square].radius};
      world.create(Position{place}, agent, Destination{layout.squares[square].centre},
                   Walker{.square = square}, look_of(square));
    }
  }
}

void choose_square(Entity self, Walker& walker, const Agent& agent, Destination& destination,
                   const Query<Buffer<const Square>>& towns, Random random, Commands commands) {
  if (agent.state != AgentState::arrived) {
    return;
  }
  towns.each([&](Buffer<const Square> squares) {
    if (const auto count = static_cast<std::uint32_t>(squares.size()); count > 1) {
      // Of two at random it takes the nearer. If all went anywhere, the middle streets would choke.
      const auto other = [&] { return (walker.square + 1 + random.below(count - 1)) % count; };
      const auto away = [&](std::uint32_t square) {
        return distance(destination, squares[square].centre);
      };
      walker = {std::ranges::min({other(), other()}, {}, away), walker.arrivals + 1};
      destination = squares[walker.square].centre;
      commands.add(self, look_of(walker.square));
    }
  });
}

}  // namespace

void install(Module& module) {
  module.use(navigation::install);
  module.components<Town, Square, Walker, Appearance>();
  module.system<build_town>("build_town").before("navigation").when([](const World& world) {
    return world.holder<Town>() && !world.has<Square>(world.holder<Town>());
  });
  module.system<choose_square>("choose_square").before("navigation").every(6);
}

}  // namespace crowd
