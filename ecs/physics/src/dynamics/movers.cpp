#include "dynamics/movers.hpp"

#include <orrery/ecs/transform.hpp>

#include "dynamics/sleep.hpp"
#include "space/search.hpp"
#include "space/validation.hpp"

namespace orrery::physics::detail {
namespace {

/// In metres and in radians a second.
constexpr float max_speed = 1000;
constexpr float max_angular_speed = 200;

// What is not finite becomes zero.
Vec3 capped(const Vec3& v, float longest) {
  return length_squared(v) <= longest * longest ? v : normalize_or(v) * longest;
}

Vec3 freedom_of(const Axes& locks) {
  return {locks.x ? 0.F : 1.F, locks.y ? 0.F : 1.F, locks.z ? 0.F : 1.F};
}

// The inverse of the inertia about the free axes alone, and zero about the others.
Mat3 inverse_inertia_of(const Shape& shape, const Quat& rotation, const Vec3& free) {
  const Mat3 axes = matrix_of(rotation);
  const float size = shape.inertia.x.x + shape.inertia.y.y + shape.inertia.z.z;
  // A little is added about each axis, because rounding could leave a needle with none.
  const Mat3 world =
      (axes * shape.inertia * axes.transposed() * (1 / size)) + diagonal(splat(1e-5F));
  const Mat3 kept = (diagonal(free) * world * diagonal(free)) + diagonal(splat(1) - free);
  const Mat3 adjugate{cross(kept.y, kept.z), cross(kept.z, kept.x), cross(kept.x, kept.y)};
  return diagonal(free) * adjugate * (1 / (dot(kept.x, adjugate.x) * size));
}

void read_mover(StepContext& step, std::size_t number, std::uint32_t index) {
  const std::uint32_t slot = step.space->proxies.slot_of(index);
  const Proxy& proxy = step.space->proxies.in_slot(slot);
  Mover& mover = step.movers[number];
  mover = {.dynamic = proxy.motion == Motion::dynamic,
           .slot = slot,
           .state = step.state->bodies.find(index),
           .centre = proxy.centre_of_mass(),
           .pose = proxy.pose,
           .where = step.world->storage().entities().locate(proxy.entity)};
  Drive& drive = step.drives[number] = {};
  step.mover_of[slot] = static_cast<std::uint32_t>(number);

  const RigidBody& body = *value_at<const RigidBody>(mover.where, step.space->ids.body);
  const Vec3 free = freedom_of(body.lock_position);
  const Vec3 free_to_turn = freedom_of(body.lock_rotation);
  if (mover.dynamic) {
    mover.inverse_mass = free / body.mass;
    mover.inverse_inertia =
        inverse_inertia_of(proxy.shape, proxy.pose.rotation, free_to_turn) * (1 / body.mass);
    drive.acceleration = times(step.settings.gravity * body.gravity_scale, free) +
                         times(body.force, mover.inverse_mass);
    drive.angular_acceleration = mover.inverse_inertia * body.torque;
    const auto drag = [&](float damping) {
      return damping > 0 ? exponential(-damping * step.substep) : 1;
    };
    drive.linear_drag = drag(body.damping);
    drive.angular_drag = drag(body.angular_damping);
  }
  const Vec3 velocity =
      capped(times(body.velocity, free) + times(body.impulse, mover.inverse_mass), max_speed);
  const Vec3 spin = capped(
      times(body.angular_velocity, free_to_turn) + (mover.inverse_inertia * body.angular_impulse),
      max_angular_speed);
  step.solver_bodies[number] = {float4_of(velocity), float4_of(spin)};
  mover.motion = capped(velocity + (drive.acceleration * step.dt), max_speed) * step.dt;
  const float angle =
      length(capped(spin + (drive.angular_acceleration * step.dt), max_angular_speed));
  mover.turning = std::min(angle * step.dt, 2.F) * proxy.shape.turning_radius;
  mover.reach = grown(swept(proxy.box, mover.motion), mover.turning);
}

// Contacts are found for the speed that a body starts the step with. One that is struck on the way
// may go further, and is stopped where its middle would pass into the level.
Vec3 kept_out_of_walls(const StepContext& step, const Proxy& proxy, const Vec3& moved) {
  const Sphere& inner = proxy.shape.inner;
  if (length_squared(moved) <= inner.radius * inner.radius / 4 || proxy.trigger) {
    return moved;
  }
  const float travel = length(moved);
  RaySearch search(proxy.pose * inner.centre, moved / travel, travel);
  step.space->solids.nearest_first(
      search.measure(), search.limit, [&](std::uint32_t slot, float measured) {
        const Proxy& wall = step.space->proxies.in_slot(slot);
        if (wall.motion != Motion::dynamic && step.mover_of[slot] == 0 &&
            step.may_collide(proxy, wall)) {
          search.test(wall, measured);
        }
      });
  if (!search.found() || search.limit == 0) {
    return moved;
  }
  return moved * (std::max(search.limit - inner.radius, 0.F) / travel);
}

template <class Job>
void for_solver_bodies(StepContext& step, const Job& job) {
  const std::size_t end = step.movers.size();
  step.team.share(end, 256, [&](JobTeam::Piece piece) {
    for (std::size_t index = piece.begin(1, end), last = piece.end(1, end); index < last; ++index) {
      job(index);
    }
  });
}

}  // namespace

void add_woken_movers(StepContext& step) {
  std::vector<std::uint32_t>& woken = step.woken;
  if (!std::ranges::is_sorted(woken)) {
    std::ranges::sort(woken);
  }
  woken.erase(std::ranges::unique(woken).begin(), woken.end());
  const auto for_woken = [&](const auto& job) {
    step.in_parallel(0, woken.size(), 8 * StepContext::job_size,
                     [&](std::size_t place, unsigned /*lane*/) { job(place); });
  };
  step.spatial_order.restart(woken.size());
  for_woken([&](std::size_t place) {
    step.spatial_order.place(place, step.space->proxies.find(woken[place])->pose.position);
  });

  const std::size_t first = step.movers_by_entity.size();
  step.movers_by_entity.resize(first + woken.size());
  const auto numbers = std::span(step.movers_by_entity).subspan(first);
  step.spatial_order.rank([&](std::uint32_t place, std::uint32_t rank) {
    numbers[place] = static_cast<std::uint32_t>(first) + 1 + rank;
  });
  step.movers.resize(step.movers_by_entity.size() + 1);
  step.drives.resize(step.movers.size());
  step.solver_bodies.resize(step.movers.size());
  for_woken([&](std::size_t place) {
    fetch(&step.movers[numbers[std::min(place + 4, numbers.size() - 1)]]);
    read_mover(step, numbers[place], woken[place]);
  });
  woken.clear();
}

void accelerate_movers(StepContext& step, bool first) {
  for_solver_bodies(step, [&](std::size_t index) {
    Drive& drive = step.drives[index];
    SolverBody& body = step.solver_bodies[index];
    const Vec3 velocity = vec3_of(body.velocity) + (drive.acceleration * step.substep);
    const Vec3 spin = vec3_of(body.angular_velocity) + (drive.angular_acceleration * step.substep);
    const Float4 pushed = first ? Float4{} : body.velocity - drive.free_velocity;
    const Float4 twisted = first ? Float4{} : body.angular_velocity - drive.free_angular_velocity;
    drive.free_velocity = float4_of(capped(velocity * drive.linear_drag, max_speed));
    drive.free_angular_velocity = float4_of(capped(spin * drive.angular_drag, max_angular_speed));
    body.velocity = drive.free_velocity + pushed;
    body.angular_velocity = drive.free_angular_velocity + twisted;
  });
}

void advance_movers(StepContext& step) {
  for_solver_bodies(step, [&](std::size_t index) {
    SolverBody& body = step.solver_bodies[index];
    body.moved += body.velocity * step.substep;
    body.turned += body.angular_velocity * step.substep;
  });
}

void write_back(StepContext& step, std::size_t index) {
  const Mover& mover = step.movers[index];
  SolverBody& solved = step.solver_bodies[index];
  Proxy& proxy = step.space->proxies.in_slot(mover.slot);
  Vec3& position = *value_at<Position>(mover.where, core::built_in::position);
  Quat& rotation = *value_at<Rotation>(mover.where, core::built_in::rotation);
  RigidBody& body = *value_at<RigidBody>(mover.where, step.space->ids.body);

  Vec3 moved = capped(vec3_of(flushed(solved.moved)), max_speed * step.dt);
  if (mover.dynamic) {
    moved = kept_out_of_walls(step, proxy, moved);
    solved.moved = float4_of(moved);
  }
  if (const Vec3 turn = vec3_of(flushed(solved.turned)); turn != Vec3{}) {
    rotation = turned(proxy.pose.rotation, capped(turn, 1000));
    moved += (proxy.pose.rotation * proxy.shape.centre) - (rotation * proxy.shape.centre);
  }
  position += moved;
  proxy.place(position, rotation);

  body.velocity = capped(vec3_of(flushed(solved.velocity)), max_speed);
  body.angular_velocity = capped(vec3_of(flushed(solved.angular_velocity)), max_angular_speed);
  body.force = body.torque = body.impulse = body.angular_impulse = {};
  body.asleep = false;

  const float speed = std::max(length(body.velocity), length(moved) / (2 * step.dt)) +
                      (length(body.angular_velocity) * proxy.shape.outer_radius);
  BodyState& state = *mover.state;
  state.calm_seconds = speed < IslandBuilder::calm_speed
                           ? std::min(state.calm_seconds + step.dt, IslandBuilder::seconds_to_sleep)
                           : 0;
  if (!mover.dynamic && speed == 0) {
    lay_to_rest(state, proxy, &body);
  }
}

void publish_movers(StepContext& step) {
  Space& space = *step.space;
  const std::uint64_t version = step.world->storage().next_loop_version();
  core::Location marked;
  for (const std::uint32_t number : step.movers_by_entity) {
    const Mover& mover = step.movers[number];
    const auto [chunk, row] = mover.where;
    if (chunk != marked.chunk || row / core::block_rows != marked.row / core::block_rows) {
      marked = mover.where;
      for (const auto component :
           {core::built_in::position, core::built_in::rotation, space.ids.body}) {
        core::Rows{chunk, row, row + 1}.mark_written(component, version);
      }
    }
    const Proxy& proxy = space.proxies.in_slot(mover.slot);
    if (!within(proxy.pose.position, max_position)) {
      space.look_again(proxy.entity.index());
    } else if (proxy.layers != 0) {
      space.boxes_like(proxy).set(mover.slot, proxy.box);
    }
  }
  space.skip_writes();
  space.solids.commit();
  space.triggers.commit();
}

}  // namespace orrery::physics::detail
