#include "agents/avoidance.hpp"

#include "agents/lanes.hpp"
#include "agents/velocity_program.hpp"

namespace orrery::navigation::detail {
namespace {

static_assert(Walls::capacity + (2 * Nearest::capacity) <= VelocityProgram::capacity);

/// In seconds. Looking further ahead makes a dense crowd slower, not smoother.
constexpr float horizon = 0.8F;
constexpr float seconds_to_part = 0.3F;
/// The share of the smaller radius by which two agents may press into each other.
constexpr float softness = 0.18F;

/// How much of the steering clear is a walker's own. It is over half, since the other may have had
/// to drop its part. One that is held up walks on at those who could step aside, and they then do.
float share_of(const Body& own, const Body& other) {
  if (other.kind == Body::Kind::walking && !other.fixed) {
    return 0.75F;
  }
  return other.fixed || own.delay < 128 || holds_goal_of(own, other) ? 1 : 0;
}

/// Adds ORCA's half-planes for up to four neighbours.
void steer_clear(const Avoidance& given, std::span<const Neighbour> neighbours,
                 VelocityProgram& program) {
  const Body& own = *given.body;
  const auto in = [&](std::size_t lane) {
    return neighbours[std::min(lane, neighbours.size() - 1)].body;
  };
  const std::array others{in(0), in(1), in(2), in(3)};
  const auto relative = [&](Vec2 Body::* member) {
    const auto [a, b, c, d] = others;
    return Vec2x4{
        Float4{(a->*member).x, (b->*member).x, (c->*member).x, (d->*member).x} - (own.*member).x,
        Float4{(a->*member).y, (b->*member).y, (c->*member).y, (d->*member).y} - (own.*member).y};
  };
  const Vec2x4 offset = relative(&Body::position);
  const Vec2x4 closing = Vec2x4{} - relative(&Body::velocity);
  const Float4 reach =
      Float4{others[0]->radius, others[1]->radius, others[2]->radius, others[3]->radius} +
      own.radius;
  const Float4 apart = offset.dot(offset) + 1e-12F;
  const Float4 distances = square_roots(apart);

  // The velocities that lead to a collision are a cone with a round tip. One that is inside it
  // leaves by a side even where the tip is nearer, because stepping aside keeps a crowd moving and
  // braking does not.
  const Vec2x4 from_tip = closing - (offset * (Float4{} + (1 / horizon)));
  const Float4 size = square_roots(from_tip.dot(from_tip)) + 1e-12F;
  const Int4 short_of_tip = (-from_tip.dot(offset) > reach * size) & (size > reach / horizon);
  const Int4 touching = distances <= reach;
  const Float4 side = offset.cross(from_tip) > 0 ? Float4{} + 1 : Float4{} - 1;
  const Vec2x4 leg =
      (offset * square_roots(apart - (reach * reach))) + (offset.perpendicular() * (side * reach));
  const Vec2x4 normal = (leg.perpendicular() * (-side / apart))
                            .unless(short_of_tip, from_tip * (-1 / size))
                            .unless(touching, offset * (1 / distances));
  // How much too fast they close along it.
  const Float4 parting = (reach - distances) / std::max(given.interval, seconds_to_part);
  Float4 excess = short_of_tip ? (reach / horizon) - size : closing.dot(normal);
  excess = touching ? closing.dot(normal) + parting : excess;

  for (int lane = 0; const Neighbour& neighbour : neighbours) {
    if (const float share = share_of(own, *neighbour.body); share > 0 && apart[lane] > 1e-8F) {
      const Vec2 way{normal.x[lane], normal.y[lane]};
      program.require(way, dot(own.velocity, way) - (share * excess[lane]));
    }
    ++lane;
  }
}

/// A walker turns away from others that are close, and most from those ahead. That keeps a crowd
/// loose enough to flow.
Vec2 with_elbow_room(const Avoidance& given) {
  const Body& own = *given.body;
  const float room = 2 * own.radius;
  Vec2 push;
  for (const auto& [other, gap] : given.neighbours) {
    if (gap >= room) {
      break;
    }
    const Vec2 towards =
        (other->position - own.position) / (gap + own.radius + other->radius + 1e-6F);
    const float weight = other->kind == Body::Kind::walking ? 0.6F : 0;
    push -= towards * (weight * (1 - (gap / room)) * (1 + (dot(towards, own.heading) / 2)));
  }
  const float wished = length(given.wish);
  const Vec2 turned = given.wish + (push * wished);
  return turned * (wished / (length(turned) + 1e-12F));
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
  if (other.kind == Body::Kind::arrived &&
      distance_squared(own.goal, other.goal) <=
          std::max(touching, distance_squared(other.position, other.goal))) {
    return true;
  }
  return other.fixed && distance_squared(own.goal, other.position) < touching;
}

Vec2 avoid(const Avoidance& given) {
  const Body& own = *given.body;
  const bool walks = own.kind == Body::Kind::walking;
  Vec2 wish = walks ? with_elbow_room(given) : given.wish;

  // For each that it could touch: which way that is, and how fast it may close.
  std::array<std::pair<Vec2, float>, Nearest::capacity> close;
  std::size_t count = 0;
  for (const auto& [other, gap] : given.neighbours) {
    const float give = softness * std::min(own.radius, other->radius);
    const float most = (gap + give) / ((other->fixed ? 1.F : 2.F) * given.interval);
    if (most < given.speed) {
      close[count] = {direction_to(own, *other), std::max(most, 0.F)};
      // Those that are pressed together come apart, and so pass the pressure on. Below this they
      // rest.
      if (gap < -give / 3) {
        wish += close[count].first * (gap / (2 * given.interval));
      }
      ++count;
    }
  }

  VelocityProgram program(clamp_length(wish, given.speed), given.speed);
  for (const Walls::Wall& wall : given.walls) {
    program.require(wall.towards, wall.gap / given.interval);
  }
  // In a heap that was spawned at one point, every way out leads towards somebody.
  if (given.neighbours.size() > 2 && given.neighbours[2].gap < -own.radius / 2) {
    return program.velocity();
  }
  for (const auto& [towards, most] : std::span(close).first(count)) {
    program.require(towards, most);
  }
  for (std::size_t first = 0; walks && first < given.neighbours.size(); first += 4) {
    steer_clear(
        given,
        given.neighbours.subspan(first, std::min<std::size_t>(4, given.neighbours.size() - first)),
        program);
  }
  return program.velocity();
}

}  // namespace orrery::navigation::detail
