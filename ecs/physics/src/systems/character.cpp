// A character's step is a few sweeps of its capsule: with its ground, then across, then up or down.
// Walking and falling are kept apart, so that it neither creeps down a slope that it can stand on,
// nor walks up one that it cannot.
#include <orrery/physics/character.hpp>

#include "space/validation.hpp"
#include "systems/surroundings.hpp"

namespace orrery::physics {
namespace {

using detail::Surroundings;
using Obstacle = Surroundings::Obstacle;

constexpr int max_slides = 6;
constexpr float max_falling_speed = 100;
/// Ground that moves faster than this has been teleported, and leaves its rider behind.
constexpr float max_carrying_speed = 200;
/// Faster than this it may have been too, so a rider that leaves it does not keep its speed.
constexpr float max_inherited_speed = 40;

Vec3 level(const Vec3& v) { return {v.x, 0, v.z}; }

Vec3 without(const Vec3& v, const Vec3& normal) { return v - (normal * dot(v, normal)); }

class Walker {
 public:
  Walker(Surroundings& around, const Character& character)
      : around_(&around), character_(&character), least_up_(sin_cos(character.max_slope).cos) {}

  Vec3 place;
  std::optional<Obstacle> ground;
  /// The first dynamic body that was in its way.
  std::optional<Obstacle> pushed;

  /// In any direction. It returns the last obstacle, which may be ground if it is `landing`.
  std::optional<Obstacle> slide(Vec3 motion, bool landing, const detail::Proxy* ignored = nullptr) {
    std::optional<Obstacle> last;
    for (int round = 0; round < max_slides && motion != Vec3{}; ++round) {
      const auto hit = landing ? sweep_down(motion)
                               : around_->sweep(place, motion, [&](const Obstacle& obstacle) {
                                   return obstacle.proxy != ignored;
                                 });
      place += motion * (hit ? hit->share : 1);
      if (!hit) {
        break;
      }
      if (landing && bears(*hit)) {
        ground = hit;
        return hit;
      }
      const Vec3 rest = motion * (1 - hit->share);
      motion = without(rest, hit->normal);
      if (last && dot(motion, last->normal) < 0) {
        const Vec3 crease = normalize_or(cross(last->normal, hit->normal));
        motion = crease * dot(rest, crease);
      }
      last = hit;
    }
    return last;
  }

  /// Level motion. It follows slopes up, and goes along walls. True if it met a wall.
  bool walk(const Vec3& wish, Vec3 floor) {
    Vec3 rest = wish;
    Vec3 across = wish;
    std::optional<Vec3> last_wall;
    for (int round = 0; round < max_slides && across != Vec3{}; ++round) {
      const Vec3 motion = across - (up * (dot(across, floor) / floor.y));
      const std::optional<Obstacle> hit = around_->sweep(place, motion);
      place += motion * (hit ? hit->share : 1);
      if (!hit) {
        break;
      }
      rest *= 1 - hit->share;
      across *= 1 - hit->share;
      if (is_gentle(hit->normal)) {
        floor = hit->normal;
        continue;
      }
      if (!pushed && hit->proxy->motion == detail::Motion::dynamic) {
        pushed = hit;
      }
      // The wall as the floor meets it, so that a walk along that line keeps clear of both.
      const Vec3 wall = normalize_or(level(hit->normal - (floor * (hit->normal.y / floor.y))));
      across = dot(rest, wall) < 0 ? without(rest, wall) : Vec3{};
      if (last_wall && dot(across, *last_wall) < -1e-3F * length(across)) {
        across = {};
      }
      last_wall = wall;
    }
    return last_wall.has_value();
  }

  /// Goes down to ground that is at most this far below, if there is any.
  void settle(float depth) {
    const std::optional<Obstacle> hit = sweep_down(-up * depth);
    ground = hit && bears(*hit) ? hit : std::nullopt;
    place.y -= ground ? depth * ground->share : 0;
  }

  /// A walk that starts on ground whose contact is at this height.
  void walk_on_ground(const Vec3& wish, float ground_height) {
    const Vec3 start = place;
    const Vec3& normal = character_->ground_normal;
    const bool blocked = walk(wish, is_gentle(normal) ? normal : up);
    const float drop = (length(wish) * square_root(1 - (least_up_ * least_up_)) / least_up_) +
                       character_->step_height + Surroundings::skin;
    settle(drop);
    if (!blocked || character_->step_height == 0) {
      return;
    }
    Walker raised = *this;
    raised.place = start;
    const auto ceiling = around_->sweep(start, up * character_->step_height);
    raised.place.y += character_->step_height * (ceiling ? ceiling->share : 1);
    raised.pushed.reset();
    raised.walk(wish, up);
    raised.settle(raised.place.y - start.y + drop);
    if (dot(raised.place - place, wish) > 0.01F * length_squared(wish) && raised.ground &&
        raised.ground->point.y <= ground_height + character_->step_height + Surroundings::skin) {
      *this = raised;
    }
  }

 private:
  [[nodiscard]] bool is_gentle(const Vec3& normal) const { return normal.y >= least_up_; }

  // A capsule touches the edge of a step at a slant, so there it is the top that counts.
  [[nodiscard]] bool bears(const Obstacle& obstacle) const {
    if (is_gentle(obstacle.normal) || obstacle.normal.y < 0.05F) {
      return is_gentle(obstacle.normal);
    }
    const Vec3 above = obstacle.point - (normalize(level(obstacle.normal)) * 0.002F) + (up * 0.01F);
    const std::optional<Vec3> top = around_->surface_below(above, 0.02F);
    return top && is_gentle(*top);
  }

  // At the foot of a steep slope it touches both, and it is the floor that counts.
  std::optional<Obstacle> sweep_down(const Vec3& motion) {
    const std::optional<Obstacle> first = around_->sweep(place, motion);
    if (!first || bears(*first)) {
      return first;
    }
    std::optional<Obstacle> floor =
        around_->sweep(place, motion, [this](const Obstacle& obstacle) { return bears(obstacle); });
    if (floor && (floor->share - first->share) * length(motion) <= Surroundings::skin / 2) {
      floor->share = first->share;
      return floor;
    }
    return first;
  }

  Surroundings* around_;
  const Character* character_;
  /// The least y of a normal that it can stand on.
  float least_up_;
};

// Falls or rises, and gives the speed at which it then does.
float fly(Walker& walker, float speed, float dt) {
  const float before = walker.place.y;
  const std::optional<Obstacle> hit = walker.slide(up * (speed * dt), speed < 0);
  if (!hit || walker.ground) {
    return hit ? 0 : speed;
  }
  const float share = (walker.place.y - before) / (speed * dt);
  if (speed < 0 && share < 0.01F && -speed * dt > Surroundings::skin / 4) {
    // It is wedged between slopes that are each too steep, and must be able to jump out.
    walker.ground = hit;
    return 0;
  }
  return speed > 0 && hit->normal.y < -0.5F ? 0 : speed;
}

// Null if it is in the air, or has been teleported away since it stood there.
const detail::Proxy* ground_of(const detail::Space& space, const detail::Proxy& own,
                               const Vec3& position, const Character& character) {
  const float reach = length(own.shape.centre) + own.shape.outer_radius + (2 * Surroundings::skin);
  return distance(position, character.ground_point) <= reach ? space.find(character.ground)
                                                             : nullptr;
}

Vec3 carry_of(const detail::Proxy& ground, const Character& character, float dt) {
  const Vec3 carry = ground.pose.rotation *
                     (character.ground_anchor - ground.pose.to_local(character.ground_point));
  return length(carry) <= max_carrying_speed * dt ? carry : Vec3{};
}

void note_ground(Character& character, const Walker& walker, const Vec3& start) {
  character.ground = walker.ground ? walker.ground->proxy->entity : Entity{};
  character.ground_normal = walker.ground ? walker.ground->normal : up;
  character.ground_point = walker.ground ? start + walker.ground->point : Vec3{};
  character.ground_anchor =
      walker.ground ? walker.ground->proxy->pose.to_local(character.ground_point) : Vec3{};
}

}  // namespace

Push move_character(const CollisionWorld& colliders, Entity self, Vec3& position,
                    Character& character, const Vec3& gravity, float dt) {
  const detail::Space& space = detail::space_of(colliders);
  const detail::Proxy* own = space.find(self);
  if (own == nullptr || !own->character || !detail::within(position, detail::max_position)) {
    return {};
  }
  detail::check_character(character);

  const detail::Proxy* ground = ground_of(space, *own, position, character);
  const Vec3 carry = ground != nullptr ? carry_of(*ground, character, dt) : Vec3{};
  if (character.ground) {
    character.carried = length(carry) <= max_inherited_speed * dt ? carry / dt : Vec3{};
  }
  float rising = character.velocity.y;
  if (ground != nullptr && (character.jump > 0 || rising > 0)) {
    rising = std::max(character.jump, rising) + std::max(character.carried.y, 0.F);
  }
  const bool walking = ground != nullptr && rising <= 0;
  const float pull = gravity.y * character.gravity_scale * dt;
  // The mean over the step, which makes a jump exactly as high at any tick rate.
  const float mean_rising =
      walking ? 0 : std::clamp(rising + (pull / 2), -max_falling_speed, max_falling_speed);
  const Vec3 wish = level(character.move + (ground != nullptr ? Vec3{} : character.carried)) * dt;

  const SinCos slope = sin_cos(character.max_slope);
  const float reach = length(wish) + (std::abs(mean_rising) * dt) + length(carry);
  const float climb = (length(wish) * slope.sin / slope.cos) + character.step_height + reach;
  Surroundings around(space, *own, position, {{-reach, -climb, -reach}, {reach, climb, reach}});
  Walker walker(around, character);
  walker.slide(carry, false, ground);
  walker.place = around.freed(walker.place);
  const Vec3 start = walker.place;

  if (walking) {
    const float foot = start.y + around.foot_height() - Surroundings::skin;
    // On the edge of a step the contact is higher than the foot, and on level ground it is not.
    const float contact = character.ground_point.y + carry.y - position.y;
    walker.walk_on_ground(wish, std::clamp(contact, foot, foot + own->shape.inner.radius));
    rising = 0;
  } else {
    walker.walk(wish, up);
    rising = mean_rising == 0 || fly(walker, mean_rising, dt) != 0 ? mean_rising + (pull / 2) : 0;
  }

  character.velocity = (level(walker.place - start) / dt) + (up * rising);
  character.jump = 0;
  note_ground(character, walker, position);
  position += walker.place;
  if (!walker.pushed) {
    return {};
  }
  const Vec3 way = normalize_or(-level(walker.pushed->normal));
  return {walker.pushed->proxy->entity, way * std::max(dot(wish, way) / dt, 0.F),
          character.push_force * dt};
}

}  // namespace orrery::physics
