#include "agents/avoidance.hpp"

#include <cstdlib>
#include <sstream>

#include "agents/velocity_program.hpp"

namespace orrery::navigation::detail {

static const std::array<float, 32> tuned = [] {
  std::array<float, 32> values;
  values.fill(-999);
  std::istringstream in(getenv("T") ? getenv("T") : "");
  int i;
  char c;
  float v;
  while (in >> i >> c >> v) values[static_cast<size_t>(i)] = v;
  return values;
}();
float tune(int index, float fallback) {
  return tuned[static_cast<size_t>(index)] == -999 ? fallback : tuned[static_cast<size_t>(index)];
}

namespace {

static_assert(Walls::capacity + (2 * Nearest::capacity) <= VelocityProgram::capacity);

#define horizon tune(0, 1.0F)
/// The share of the two radii by which agents may press into each other.
#define give tune(1, 0.06F)

/// How much of the avoiding is the agent's own.
float share_of(const Body& own, const Body& other) {
  if (other.fixed) {
    return 1;
  }
  const bool walks = own.kind == Body::Kind::walking;
  if (walks == (other.kind == Body::Kind::walking)) {
    return 0.5F;
  }
  return walks ? 1 : 0;
}

void steer_clear(const Avoidance& given, const Body& other, float share, VelocityProgram& program) {
  const Body& own = *given.body;
  const Vec2 offset = other.position - own.position;
  const Vec2 closing = own.velocity - other.velocity;
  const float reach = (own.radius + other.radius) * (1 - given.squeeze) * tune(2, 1.0F);
  const float apart = length_squared(offset);
  Vec2 normal;
  // How much too fast they close along it.
  float excess = 0;
  const Vec2 beyond = closing - (offset / horizon);
  const float ahead = dot(beyond, offset);
  if (apart <= squared(reach)) {
    normal = direction_to(own, other);
    excess = dot(closing, normal) +
             ((reach - square_root(apart)) / std::max(given.interval, tune(3, 0.3F)));
  } else if (ahead < 0 && squared(ahead) > squared(reach) * length_squared(beyond)) {
    const float size = length(beyond);
    normal = beyond / -size;
    excess = (reach / horizon) - size;
  } else {
    const float side = cross(offset, beyond) > 0 ? 1 : -1;
    const Vec2 leg =
        (offset * square_root(apart - squared(reach))) + (perpendicular(offset) * (side * reach));
    normal = perpendicular(leg) * (-side / apart);
    excess = dot(closing, normal);
  }
  program.require(normal, dot(own.velocity, normal) - (share * excess));
}

}  // namespace

Vec2 direction_to(const Body& own, const Body& other) {
  const Vec2 offset = other.position - own.position;
  if (const float apart = length_squared(offset); apart > 1e-10F) {
    return offset / square_root(apart);
  }
  const std::uint64_t pair =
      core::combine(std::min(own.index, other.index), std::max(own.index, other.index));
  const Vec2 way = rotate(Vec2{1, 0}, static_cast<float>(pair % 6283) / 1000);
  return own.index < other.index ? way : -way;
}

bool holds_goal_of(const Body& own, const Body& other) {
  const float touching = squared(own.radius + other.radius);
  if (other.kind == Body::Kind::arrived) {
    return distance_squared(own.goal, other.goal) <=
           std::max(touching, distance_squared(other.position, other.goal));
  }
  return other.fixed && distance_squared(own.goal, other.position) < touching;
}

Vec2 avoid(const Avoidance& given) {
  const Body& own = *given.body;
  std::array<Vec2, Nearest::capacity> directions;
  std::array<float, Nearest::capacity> limits;
  std::size_t near = 0;
  Vec2 wish = given.wish;
  for (const auto& [other, gap] : given.neighbours) {
    const float reach = own.radius + other->radius;
    const float room = gap + (reach * std::max(give, given.squeeze));
    const float most = room / ((other->fixed ? 1 : 2) * given.interval);
    if (most >= given.speed) {
      break;
    }
    directions[near] = direction_to(own, *other);
    limits[near] = std::max(most, 0.F);
    // Those that were put into each other come apart.
    wish += directions[near] * std::min(most + (0.02F * reach / given.interval), 0.F);
    ++near;
  }
  VelocityProgram program(clamp_length(wish, given.speed), given.speed);
  for (const Walls::Wall& wall : given.walls) {
    program.require(wall.towards, wall.gap / given.interval);
  }
  const bool is_crushed = !given.neighbours.empty() &&
                          given.neighbours[0].gap < -0.5F * own.radius && given.squeeze == 0;
  for (std::size_t index = 0; index < near && !is_crushed; ++index) {
    program.require(directions[index], limits[index]);
  }
  if (own.kind == Body::Kind::walking && !is_crushed) {
    for (const Neighbour& neighbour : given.neighbours) {
      const Body& other = *neighbour.body;
      if (other.kind == Body::Kind::walking || other.fixed || tune(4, 0) > 0 ||
          holds_goal_of(own, other) || given.squeeze < 0) {
        steer_clear(given, other, share_of(own, other), program);
      } else if (own.delay < 255 * tune(5, 0.5F)) {
        steer_clear(given, other, 1, program);
      }
    }
  }
  return program.velocity();
}

}  // namespace orrery::navigation::detail
