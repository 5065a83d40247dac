#include "dynamics/joint_solver.hpp"

#include "dynamics/sleep.hpp"
#include "geometry/fingerprint.hpp"
#include "space/validation.hpp"

namespace orrery::physics::detail {
namespace {

// Null if the entity is gone, or is out of play for now.
const Proxy* end_of_joint(const StepContext& step, Entity entity) {
  const World& world = *step.world;
  if (world.alive(entity) && !world.has<Collider>(entity) && !world.has<RigidBody>(entity) &&
      !world.has<Destroyed>(entity)) {
    throw Error("its Joint names entity " + std::to_string(entity.id()) +
                ", which has no Collider and no RigidBody");
  }
  return step.space->find(entity);
}

Joint attached(Joint joint, const Pose& body, const Pose& base) {
  const Vec3 anchor = base.to_local(body * joint.anchor);
  if (joint.kind != JointKind::distance) {
    joint.base_anchor = anchor;
  }
  joint.rest_length = distance(anchor, joint.base_anchor);
  joint.rest_rotation = inverse(base.rotation) * body.rotation;
  joint.attached = true;
  return joint;
}

std::uint64_t joint_fingerprint(const StepContext& step, const Joint& joint,
                                std::array<const Proxy*, 2> ends) {
  Fingerprint print;
  print.add(joint.kind, joint.anchor, joint.axis, joint.base_anchor, joint.limited, joint.low,
            joint.high, joint.swing, joint.motor_speed, joint.motor_force, joint.collide,
            joint.rest_rotation, joint.rest_length);
  for (const Proxy* end : ends) {
    print.add(end != nullptr ? end->entity : Entity{});
    if (end != nullptr && end->motion != Motion::dynamic) {
      print.add(end->pose, step.state->bodies.find(end->entity.index())->activity);
    }
  }
  return print.value();
}

void wake_ends(StepContext& step, const JointState& joint) {
  for (const Entity end : {joint.body, joint.base}) {
    if (step.space->find(end) != nullptr) {
      wake(step, end.index());
    }
  }
}

}  // namespace

JointSolver::JointSolver(World& world)
    : selection_(world.storage(), core::make_filter<With<Joint>>(world.storage().registry())) {}

JointState JointSolver::read(StepContext& step, Entity entity) {
  const auto& joint = step.world->get<Joint>(entity);
  Link link{step.state->joints.size(), &joint, nullptr, nullptr};
  try {
    check_joint(joint);
    if (!joint.body && joint.base == entity) {
      throw Error("a Joint's body and base are the same entity");
    }
    link.body = end_of_joint(step, joint.body ? joint.body : entity);
    link.base = end_of_joint(step, joint.base);
  } catch (const Error& error) {
    step.space->report(entity, "physics joint", error.what());
    return {entity};
  }
  if (link.body == nullptr || (joint.base && link.base == nullptr)) {
    return {entity};
  }
  if (!joint.attached) {
    step.world->set(
        entity, attached(joint, link.body->pose, link.base != nullptr ? link.base->pose : Pose{}));
  }
  links_.push_back(link);
  if (!joint.collide && joint.base) {
    step.joined_pairs.emplace_back(std::minmax(link.body->entity, joint.base));
  }
  return {entity, link.body->entity, joint.base,
          joint_fingerprint(step, joint, {link.body, link.base})};
}

void JointSolver::take_in(StepContext& step) {
  entities_.clear();
  selection_.each_run([&](const core::Rows& rows) {
    entities_.insert(entities_.end(), rows.entities().begin(), rows.entities().end());
  });
  std::ranges::sort(entities_);
  before_ = step.state->joints;
  step.state->joints.clear();
  step.joined_pairs.clear();
  links_.clear();

  auto old = before_.begin();
  for (const Entity entity : entities_) {
    for (; old != before_.end() && old->entity < entity; ++old) {
      wake_ends(step, *old);
    }
    const JointState was = old != before_.end() && old->entity == entity ? *old++ : JointState{};
    JointState now = read(step, entity);
    if (now.body == was.body && now.base == was.base) {
      now.impulses = was.impulses;
    }
    if (now.fingerprint != was.fingerprint) {
      wake_ends(step, was);
      wake_ends(step, now);
    }
    step.state->joints.push_back(now);
  }
  for (; old != before_.end(); ++old) {
    wake_ends(step, *old);
  }
  std::ranges::sort(step.joined_pairs);
}

void JointSolver::prepare(StepContext& step) {
  constraints_.clear();
  order_.clear();
  if (!links_.empty()) {
    colouring_.restart(step.movers.size());
  }
  const auto dynamic_mover = [&](const Proxy* end) {
    return end != nullptr && end->motion == Motion::dynamic
               ? step.mover_of[step.space->proxies.slot_of(end->entity.index())]
               : 0;
  };
  for (const auto& [state, joint, body, base] : links_) {
    const std::uint32_t a = dynamic_mover(body);
    const std::uint32_t b = dynamic_mover(base);
    if (a == 0 && b == 0) {
      continue;
    }
    order_.emplace_back(colouring_.colour_of(a, b), constraints_.size());
    constraints_.emplace_back(step, *joint, *body, base, step.state->joints[state]);
    // However slowly a motor turns, it is meant to go on.
    if (joint->motor_force > 0 && joint->motor_speed != 0) {
      step.movers[std::max(a, b)].state->calm_seconds = 0;
    }
  }
  std::ranges::sort(order_);
}

void JointSolver::solve(StepContext& step, Pass pass) {
  const Softness softness(step.substep);
  for (std::size_t first = 0; first < order_.size();) {
    const auto end = static_cast<std::size_t>(
        std::ranges::lower_bound(order_, std::pair(order_[first].first + 1, 0U)) - order_.begin());
    step.team.share(end - first, 8, [&](JobTeam::Piece piece) {
      for (std::size_t place = piece.begin(first, end); place < piece.end(first, end); ++place) {
        constraints_[order_[place].second].solve(step, pass, softness);
      }
    });
    first = end;
  }
}

}  // namespace orrery::physics::detail
