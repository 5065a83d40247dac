#include "dynamics/joint_constraint.hpp"

namespace orrery::physics::detail {
namespace {

constexpr std::array<Vec3, 3> world_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/// In metres or radians a second. Bodies that have been torn far apart come back no faster.
constexpr float max_return_speed = 30;

std::uint32_t mover_for(const StepContext& step, const Proxy* proxy) {
  return proxy != nullptr ? step.mover_of[step.space->proxies.slot_of(proxy->entity.index())] : 0;
}

}  // namespace

JointConstraint::JointConstraint(const StepContext& step, const Joint& joint, const Proxy& body,
                                 const Proxy* base, JointState& state)
    : a(mover_for(step, &body)), b(mover_for(step, base)), joint_(joint), state_(&state) {
  const Pose frame = base != nullptr ? base->pose : Pose{};
  joint_.axis = normalize(joint.axis);
  end_a_ = {body.pose.rotation * (joint.anchor - body.shape.centre), body.pose.rotation};
  end_b_ = {b != 0 ? frame.rotation * (joint.base_anchor - base->shape.centre) : Vec3{},
            normalize(frame.rotation * joint.rest_rotation)};
  apart_ = ((body.pose.position - frame.position) - (frame.rotation * joint.base_anchor)) +
           (body.pose.rotation * joint.anchor);
  make_rows(step);
  // A row that is gone must not come back with an old impulse.
  const auto remembered = std::exchange(state.impulses, {});
  for (const Row& row : std::span(rows_).first(count_)) {
    state.impulses[row.slot] = remembered[row.slot];
  }
}

void JointConstraint::hold(const Row& row) {
  rows_[count_] = row;
  rows_[count_].slot = static_cast<std::uint8_t>(count_);
  held_ = ++count_;
}

void JointConstraint::drive(Row coordinate, float value) {
  const auto [linear, turn_a, turn_b, error, slot] = coordinate;
  if (joint_.motor_force > 0) {
    rows_[count_++] = {linear, turn_a, turn_b, 0, motor_slot};
  }
  if (joint_.limited) {
    rows_[count_++] = {linear, turn_a, turn_b, value - joint_.low, low_slot};
    rows_[count_++] = {-linear, -turn_a, -turn_b, joint_.high - value, high_slot};
  }
}

void JointConstraint::make_rows(const StepContext& step) {
  const SolverBody& body_a = step.solver_bodies[a];
  const SolverBody& body_b = step.solver_bodies[b];
  const Quat turn_a = turned({}, vec3_of(body_a.turned));
  const Quat turn_b = turned({}, vec3_of(body_b.turned));
  const Vec3 arm_a = turn_a * end_a_.arm;
  const Vec3 arm_b = turn_b * end_b_.arm;
  const Vec3 apart =
      apart_ + vec3_of(body_a.moved - body_b.moved) + ((arm_a - end_a_.arm) - (arm_b - end_b_.arm));
  const Quat wanted = turn_b * end_b_.rotation;
  Quat off = turn_a * end_a_.rotation * inverse(wanted);
  off = off.w < 0 ? Quat{-off.x, -off.y, -off.z, -off.w} : off;
  const Vec3 axis = wanted * joint_.axis;
  const Vec3 own_axis = off * axis;
  const Vec3 side = wanted * perpendicular(joint_.axis);
  const std::array sides{side, cross(axis, side)};

  // A slider's base is pushed where the body is, and any other at its own anchor.
  const Vec3 lever_b = joint_.kind == JointKind::slider ? arm_b + apart : arm_b;
  const auto along = [&](const Vec3& way) {
    return Row{way, cross(arm_a, way), cross(lever_b, way), dot(apart, way)};
  };
  const auto about = [](const Vec3& way, float error = 0) { return Row{{}, way, way, error}; };
  const auto hold_anchor = [&] {
    std::ranges::for_each(world_axes, [&](const Vec3& way) { hold(along(way)); });
  };
  const auto hold_rotation = [&] {
    std::ranges::for_each(
        world_axes, [&](const Vec3& way) { hold(about(way, 2 * dot(vector_part(off), way))); });
  };
  // It wraps round as far from both limits as can be.
  const auto twist = [&] {
    const float angle = 2 * arc_tangent(dot(vector_part(off), axis), off.w);
    const float middle = (joint_.low + joint_.high) / 2;
    return angle - (2 * pi * std::floor(((angle - middle) / (2 * pi)) + 0.5F));
  };
  const Vec3 tilt = cross(axis, own_axis);

  count_ = held_ = 0;
  switch (joint_.kind) {
    case JointKind::fixed:
      hold_anchor();
      hold_rotation();
      break;
    case JointKind::ball:
      hold_anchor();
      drive(about((axis + own_axis) / std::max(1 + dot(axis, own_axis), 0.1F)), twist());
      if (joint_.swing < pi) {
        rows_[count_] = about(-normalize_or(tilt), joint_.swing - angle_between(axis, own_axis));
        rows_[count_++].slot = swing_slot;
      }
      break;
    case JointKind::hinge:
      hold_anchor();
      std::ranges::for_each(sides, [&](const Vec3& way) { hold(about(way, dot(tilt, way))); });
      drive(about(axis), twist());
      break;
    case JointKind::slider:
      hold_rotation();
      std::ranges::for_each(sides, [&](const Vec3& way) { hold(along(way)); });
      drive(along(axis), dot(apart, axis));
      break;
    case JointKind::distance: {
      Row row = along(normalize_or(apart, axis));
      drive(row, row.error);
      if (count_ == 0) {
        row.error -= joint_.rest_length;
        hold(row);
      }
    }
  }
  factor(step);
}

void JointConstraint::factor(const StepContext& step) {
  const Mover& mover_a = step.movers[a];
  const Mover& mover_b = step.movers[b];
  using core::widened;
  for (std::size_t i = 0; i < count_; ++i) {
    const auto linear =
        widened(times(rows_[i].linear, mover_a.inverse_mass + mover_b.inverse_mass));
    const auto spin_a = widened(mover_a.inverse_inertia * rows_[i].turn_a);
    const auto spin_b = widened(mover_b.inverse_inertia * rows_[i].turn_b);
    for (std::size_t j = 0; j <= i; ++j) {
      coupling_[i][j] = coupling_[j][i] = linear.dot(widened(rows_[j].linear)) +
                                          spin_a.dot(widened(rows_[j].turn_a)) +
                                          spin_b.dot(widened(rows_[j].turn_b));
    }
  }
  reduced_ = coupling_;
  for (std::size_t i = 0; i < count_; ++i) {
    // A row that locked axes or earlier rows have left nothing to move gets no impulse.
    if (reduced_[i][i] <= 1e-6 * coupling_[i][i]) {
      reduced_[i][i] = 0;
      continue;
    }
    for (std::size_t below = i + 1; i < held_ && below < count_; ++below) {
      const double share = reduced_[i][below] / reduced_[i][i];
      for (std::size_t j = i + 1; j < count_; ++j) {
        reduced_[below][j] -= share * reduced_[i][j];
      }
    }
  }
}

JointConstraint::Speeds JointConstraint::wanted_changes(const StepContext& step, Pass pass,
                                                        const Softness& softness) const {
  const SolverBody& body_a = step.solver_bodies[a];
  const SolverBody& body_b = step.solver_bodies[b];
  Speeds changes{};
  for (std::size_t i = 0; i < count_; ++i) {
    const Row& row = rows_[i];
    const float speed = dot(row.linear, vec3_of(body_a.velocity - body_b.velocity)) +
                        dot(row.turn_a, vec3_of(body_a.angular_velocity)) -
                        dot(row.turn_b, vec3_of(body_b.angular_velocity));
    if (row.slot == motor_slot) {
      changes[i] = joint_.motor_speed - speed;
    } else if (i >= held_ && row.error > 0) {
      changes[i] = -speed - (row.error / step.substep);
    } else if (pass == Pass::relax) {
      changes[i] = -speed;
    } else {
      changes[i] = (-Softness::firmness * speed) -
                   std::clamp(softness.rate * row.error, -max_return_speed, max_return_speed);
      for (std::size_t j = 0; j < count_; ++j) {
        changes[i] -= Softness::leak * coupling_[i][j] * state_->impulses[rows_[j].slot];
      }
    }
  }
  return changes;
}

// The motor and the limits are solved first, as if the exact rows held already, and within their
// bounds. The exact rows then follow from them.
JointConstraint::Speeds JointConstraint::impulses_for(Speeds changes, float substep) const {
  for (std::size_t i = 0; i < held_; ++i) {
    for (std::size_t below = i + 1; reduced_[i][i] > 0 && below < count_; ++below) {
      changes[below] -= changes[i] * reduced_[i][below] / reduced_[i][i];
    }
  }
  Speeds impulses{};
  const auto improve = [&](std::size_t i, std::size_t first) {
    double rest = changes[i];
    for (std::size_t j = first; j < count_; ++j) {
      rest -= reduced_[i][j] * impulses[j];
    }
    return reduced_[i][i] > 0 ? impulses[i] + (rest / reduced_[i][i]) : 0;
  };
  for (int round = 0; round < 2; ++round) {
    for (std::size_t i = held_; i < count_; ++i) {
      const double had = state_->impulses[rows_[i].slot];
      const bool motor = rows_[i].slot == motor_slot;
      const double most = motor ? joint_.motor_force * substep : double_infinity;
      impulses[i] = std::clamp(had + improve(i, held_), motor ? -most : 0, most) - had;
    }
  }
  for (std::size_t i = held_; i-- != 0;) {
    impulses[i] = improve(i, i);
  }
  return impulses;
}

JointConstraint::Wrench JointConstraint::wrench_of(const Speeds& impulses) const {
  core::Double3 linear;
  core::Double3 moment_a;
  core::Double3 moment_b;
  for (std::size_t i = 0; i < count_; ++i) {
    linear = linear + (core::widened(rows_[i].linear) * impulses[i]);
    moment_a = moment_a + (core::widened(rows_[i].turn_a) * impulses[i]);
    moment_b = moment_b + (core::widened(rows_[i].turn_b) * impulses[i]);
  }
  return {linear, moment_a, moment_b};
}

void JointConstraint::apply(StepContext& step, const Wrench& wrench) const {
  const auto& [linear, moment_a, moment_b] = wrench;
  const auto push = [&](std::uint32_t index, const Vec3& impulse, const Vec3& moment) {
    if (const Mover& mover = step.movers[index]; mover.dynamic) {
      step.solver_bodies[index].velocity += float4_of(times(impulse, mover.inverse_mass));
      step.solver_bodies[index].angular_velocity += float4_of(mover.inverse_inertia * moment);
    }
  };
  push(a, linear.rounded(), moment_a.rounded());
  push(b, -linear.rounded(), -moment_b.rounded());
}

void JointConstraint::solve(StepContext& step, Pass pass, const Softness& softness) {
  if (pass == Pass::relax) {
    make_rows(step);
  }
  Speeds impulses{};
  if (pass != Pass::warm_start) {
    impulses = impulses_for(wanted_changes(step, pass, softness), step.substep);
  }
  for (std::size_t i = 0; i < count_; ++i) {
    float& kept = state_->impulses[rows_[i].slot];
    if (pass == Pass::warm_start) {
      impulses[i] = kept;
    } else {
      kept = flushed(core::to_float(kept + impulses[i]));
    }
  }
  Wrench wrench = wrench_of(impulses);
  for (std::size_t part = 0; part < wrench.size(); ++part) {
    wrench[part] = pass == Pass::warm_start ? wrench[part] - applied_[part] : wrench[part];
    applied_[part] = applied_[part] + wrench[part];
  }
  apply(step, wrench);
}

}  // namespace orrery::physics::detail
