// The arithmetic of contacts, with one manifold in each lane of a vector. No lane sees another, so
// the width changes no bit.
//
// Each point pushes along the normal. Its gap follows from how far the bodies have moved and turned
// since the step began. Friction acts once for the manifold, at its middle, against sliding and
// against twisting, and is bounded by the points' impulses.
#pragma once

#include "dynamics/body_lanes.hpp"

namespace orrery::physics::detail {

struct ContactTuning {
  /// The most that overlap is pushed out at, in metres a second.
  static constexpr float max_push_speed = 3;
  /// What arrives more slowly does not bounce.
  static constexpr float least_bounce_speed = 0.5F;

  Softness softness;
  float inverse_substep;
};

/// All its lanes have the same number of points. If it is `Anchored`, no lane's `b` moves.
template <class F>
class alignas(sizeof(F)) ContactBatch {
 public:
  static constexpr std::size_t width = width_of<F>;
  using Links = std::span<const ContactLink* const, width>;

  /// The lanes that are left over have null links, and come last.
  void prepare(StepContext& step, Links links) {
    count_ = links[0]->points;
    bodies_ = step.solver_bodies.data();
    writes_a_ = writes_b_ = 0;
    for (std::size_t lane = 0; lane < width; ++lane) {
      // A spare lane repeats the first, and its result is dropped.
      const ContactLink& link = *links[links[lane] != nullptr ? lane : 0];
      movers_a_[lane] = link.a;
      movers_b_[lane] = link.b;
      if (links[lane] != nullptr) {
        writes_a_ |= 1U << lane;
        writes_b_ |= static_cast<unsigned>(link.b_is_dynamic) << lane;
      }
      fill_lane(step, link, lane);
    }
    weigh();
  }

  template <bool Anchored>
  void solve(Pass pass, const ContactTuning& tuning) {
    Velocities<Anchored> bodies(*this);
    if (pass == Pass::warm_start) {
      warm_start(bodies);
    } else {
      solve_as<1>(pass, bodies, tuning);
    }
    if (pass == Pass::relax) {
      solve_friction(bodies);
    }
    bodies.store();
  }

  /// Fetches as much of a later batch as this one needs, which is most often as much as that does.
  void fetch_next(bool anchored) const {
    const auto* from = reinterpret_cast<const std::byte*>(anchored ? &a_ : &b_);
    const auto* to = reinterpret_cast<const std::byte*>(points_.data() + count_);
    fetch(std::span(from + sizeof *this, to + sizeof *this));
  }

  void store(const StepContext& step, Links links) const {
    const Shifts<false> shifts(*this);
    F least = F{} + infinity;
    F total{};
    for (const Point& point : points()) {
      least = lesser(least, shifts.gap_of(point));
      total += point.total;
    }
    const WideVec3<F> friction =
        (tangent_ * flushed(slide_[0])) + (normal_.cross(tangent_) * flushed(slide_[1]));
    for (std::size_t lane = 0; lane < width && links[lane] != nullptr; ++lane) {
      Manifold& manifold = *links[lane]->manifold;
      manifold.friction_impulse = friction.get(lane);
      manifold.twist_impulse = flushed(twist_[lane]);
      manifold.world_point = step.movers[links[lane]->a].centre +
                             vec3_of(bodies_[movers_a_[lane]].moved) + arm_a_.get(lane);
      manifold.world_normal = normal_.get(lane);
      manifold.total_impulse = total[lane];
      manifold.gap = least[lane];
      for (std::size_t index = 0; index < count_; ++index) {
        manifold.points[index].impulse = flushed(points_[index].impulse[lane]);
      }
    }
  }

 private:
  using Vector = WideVec3<F>;

  struct Point {
    /// Each body's arm, crossed with the normal.
    Vector turn_a;
    Vector turn_b;
    F gap;
    F mass;
    F impulse;
    /// Over the step.
    F total;
    /// From the manifold's middle.
    F lever;
    /// The speed that it must part at when the step ends, if it has pushed.
    F rebound;
    /// With each point up to itself.
    std::array<F, Patch::max_points> couplings;
  };

  template <bool Anchored>
  struct Velocities {
    explicit Velocities(const ContactBatch& of)
        : batch(&of),
          linear_a(gather<F>(of.bodies_, of.movers_a_, &SolverBody::velocity)),
          angular_a(gather<F>(of.bodies_, of.movers_a_, &SolverBody::angular_velocity)) {
      if constexpr (!Anchored) {
        linear_b = gather<F>(of.bodies_, of.movers_b_, &SolverBody::velocity);
        angular_b = gather<F>(of.bodies_, of.movers_b_, &SolverBody::angular_velocity);
      }
    }

    [[nodiscard]] F linear_parting() const {
      return (Anchored ? linear_a : linear_a - linear_b).dot(batch->normal_);
    }
    [[nodiscard]] F angular_parting(const Point& point) const {
      const F own = angular_a.dot(point.turn_a);
      return Anchored ? own : own - angular_b.dot(point.turn_b);
    }

    void apply(const Vector& impulse, const Vector& moment_a, const Vector& moment_b) {
      linear_a = linear_a + (impulse * batch->a_.inverse_mass);
      angular_a = angular_a + batch->a_.spin_from(moment_a);
      if constexpr (!Anchored) {
        linear_b = linear_b - (impulse * batch->b_.inverse_mass);
        angular_b = angular_b - batch->b_.spin_from(moment_b);
      }
    }

    void store() const {
      scatter(batch->bodies_, batch->movers_a_, batch->writes_a_, linear_a, angular_a);
      if constexpr (!Anchored) {
        scatter(batch->bodies_, batch->movers_b_, batch->writes_b_, linear_b, angular_b);
      }
    }

    const ContactBatch* batch;
    Vector linear_a;
    Vector angular_a;
    Vector linear_b{};
    Vector angular_b{};
  };

  /// How the bodies have moved since the step began.
  template <bool Anchored>
  struct Shifts {
    explicit Shifts(const ContactBatch& of)
        : apart(gather<F>(of.bodies_, of.movers_a_, &SolverBody::moved).dot(of.normal_)),
          turned_a(gather<F>(of.bodies_, of.movers_a_, &SolverBody::turned)) {
      if constexpr (!Anchored) {
        apart -= gather<F>(of.bodies_, of.movers_b_, &SolverBody::moved).dot(of.normal_);
        turned_b = gather<F>(of.bodies_, of.movers_b_, &SolverBody::turned);
      }
    }

    [[nodiscard]] F gap_of(const Point& point) const {
      const F gap = point.gap + apart + turned_a.dot(point.turn_a);
      return Anchored ? gap : gap - turned_b.dot(point.turn_b);
    }

    F apart;
    Vector turned_a;
    Vector turned_b{};
  };

  [[nodiscard]] std::span<Point> points() { return {points_.data(), count_}; }
  [[nodiscard]] std::span<const Point> points() const { return {points_.data(), count_}; }

  // It leaves each point's arms where its turns will be.
  void fill_lane(const StepContext& step, const ContactLink& link, std::size_t lane) {
    const Manifold& manifold = *link.manifold;
    const Mover& a = step.movers[link.a];
    const Mover& b = step.movers[link.b];
    const Pose& pose_b = link.b != 0 ? b.pose : step.space->proxies.in_slot(link.slot_b).pose;
    const Mat3 axes_a = matrix_of(a.pose.rotation);
    const Mat3 axes_b = matrix_of(pose_b.rotation);
    const Vec3 normal = axes_b * manifold.normal;
    const Vec3 origin_a = a.pose.position - a.centre;
    const Vec3 origin_b = link.b != 0 ? pose_b.position - b.centre : Vec3{};
    const Vec3 apart = a.pose.position - pose_b.position;
    a_.set(lane, a);
    b_.set(lane, b);
    normal_.set(lane, normal);
    friction_[lane] = link.friction;
    restitution_[lane] = link.restitution;
    falling_[lane] =
        dot(step.drives[link.b].acceleration - step.drives[link.a].acceleration, normal);
    tangent_.set(lane, manifold.friction_impulse);
    twist_[lane] = manifold.twist_impulse;
    for (std::size_t index = 0; index < count_; ++index) {
      const ContactPoint& given = manifold.points[index];
      const Vec3 on_a = (axes_a * given.on_a) - (normal * given.radius_a);
      const Vec3 on_b = (axes_b * given.on_b) + (normal * given.radius_b);
      Point& point = points_[index];
      point.turn_a.set(lane, origin_a + on_a);
      point.turn_b.set(lane, origin_b + on_b);
      point.gap[lane] = dot((apart - on_b) + on_a, normal);
      point.impulse[lane] = given.impulse;
    }
  }

  static F inverse_or_zero(F value) {
    return value > 1e-30F ? 1 / greater(value, F{} + 1e-30F) : F{};
  }

  /// The speed along `second` that a unit impulse along `first` gives the manifold's middle.
  [[nodiscard]] F coupling(const Vector& first, const Vector& second) const {
    return (first * (a_.inverse_mass + b_.inverse_mass)).dot(second) +
           a_.spin_from(arm_a_.cross(first)).dot(arm_a_.cross(second)) +
           b_.spin_from(arm_b_.cross(first)).dot(arm_b_.cross(second));
  }

  // The middle is that of the points which are nearest to touching.
  void find_middle() {
    F least = F{} + infinity;
    for (const Point& point : points()) {
      least = lesser(least, point.gap);
    }
    F weights{};
    arm_a_ = arm_b_ = Vector{};
    for (const Point& point : points()) {
      const F weight = lesser(greater(2 - ((point.gap - least) / slop), F{}), F{} + 1);
      arm_a_ = arm_a_ + (point.turn_a * weight);
      arm_b_ = arm_b_ + (point.turn_b * weight);
      weights += weight;
    }
    arm_a_ = arm_a_ * (1 / weights);
    arm_b_ = arm_b_ * (1 / weights);
  }

  void weigh() {
    find_middle();
    const Velocities<false> bodies(*this);
    const F linear = (normal_ * (a_.inverse_mass + b_.inverse_mass)).dot(normal_);
    for (Point& point : points()) {
      const Vector lever = (point.turn_a - arm_a_).cross(normal_);
      point.lever = square_roots(lever.dot(lever));
      point.turn_a = point.turn_a.cross(normal_);
      point.turn_b = point.turn_b.cross(normal_);
      const Vector spin_a = a_.spin_from(point.turn_a);
      const Vector spin_b = b_.spin_from(point.turn_b);
      const auto own = static_cast<std::size_t>(&point - points_.data());
      for (std::size_t other = 0; other <= own; ++other) {
        point.couplings[other] =
            linear + spin_a.dot(points_[other].turn_a) + spin_b.dot(points_[other].turn_b);
      }
      point.mass = inverse_or_zero(point.couplings[own]);
      point.total = F{};
      // It gains speed over what is left of the gap, or a perfect ball would lose height.
      const F closing = greater(-bodies.linear_parting() - bodies.angular_parting(point), F{});
      const F arrival = square_roots(
          greater((closing * closing) + (2 * falling_ * greater(point.gap, F{})), F{}));
      point.rebound = closing > ContactTuning::least_bounce_speed ? arrival * restitution_ : F{};
    }

    const Vector remembered = tangent_;
    const auto upright = normal_.y * normal_.y > 0.5F;
    tangent_ = {upright ? normal_.y : normal_.z, upright ? -normal_.x : F{},
                upright ? F{} : -normal_.x};
    tangent_ = tangent_ * (1 / square_roots(tangent_.dot(tangent_)));
    const Vector second = normal_.cross(tangent_);
    slide_ = {remembered.dot(tangent_), remembered.dot(second)};
    // A locked axis leaves a direction in which nothing moves, and the extra keeps that solvable.
    const F along_first = coupling(tangent_, tangent_);
    const F along_second = coupling(second, second);
    const F between = coupling(tangent_, second);
    const F scale = inverse_or_zero(along_first + along_second);
    const F xx = (along_first * scale) + 1e-4F;
    const F yy = (along_second * scale) + 1e-4F;
    const F xy = between * scale;
    const F inverse = scale * inverse_or_zero((xx * yy) - (xy * xy));
    slide_mass_ = {yy * inverse, -xy * inverse, xx * inverse};
    twist_mass_ = inverse_or_zero((a_.spin_from(normal_) + b_.spin_from(normal_)).dot(normal_));
  }

  template <class Bodies>
  void warm_start(Bodies& bodies) const {
    Vector impulse = (tangent_ * slide_[0]) + (normal_.cross(tangent_) * slide_[1]);
    Vector moment_a = arm_a_.cross(impulse) + (normal_ * twist_);
    Vector moment_b = arm_b_.cross(impulse) + (normal_ * twist_);
    for (const Point& point : points()) {
      impulse = impulse + (normal_ * point.impulse);
      moment_a = moment_a + (point.turn_a * point.impulse);
      moment_b = moment_b + (point.turn_b * point.impulse);
    }
    bodies.apply(impulse, moment_a, moment_b);
  }

  /// What one point wants: that its speed, with `give` times its impulse, is at least zero.
  struct Demand {
    F speed;
    F give;
    /// The impulse that changes that sum by 1. It is 0 for a point that takes no part.
    F mass;
    F impulse;
  };

  // The points are solved against each other, and only then applied. Taken one by one, they would
  // give a box that lands flat a spin.
  template <std::size_t Count, class Bodies>
  void meet(std::array<Demand, Count>& demands, Bodies& bodies, int rounds) const {
    std::array<F, Count> before;
    for (std::size_t i = 0; i < Count; ++i) {
      before[i] = demands[i].impulse;
    }
    for (int round = 0; round < (Count == 1 ? 1 : rounds); ++round) {
      for (std::size_t i = 0; i < Count; ++i) {
        auto& [speed, give, mass, impulse] = demands[i];
        const F change = greater(-mass * (speed + (give * impulse)), -impulse);
        impulse += change;
        for (std::size_t j = 0; j < Count; ++j) {
          demands[j].speed += change * coupling_of(i, j);
        }
      }
    }
    F sum = demands[0].impulse - before[0];
    Vector moment_a = points_[0].turn_a * sum;
    Vector moment_b = points_[0].turn_b * sum;
    for (std::size_t i = 1; i < Count; ++i) {
      const F change = demands[i].impulse - before[i];
      sum += change;
      moment_a = moment_a + (points_[i].turn_a * change);
      moment_b = moment_b + (points_[i].turn_b * change);
    }
    bodies.apply(normal_ * sum, moment_a, moment_b);
  }

  template <std::size_t Count, bool Anchored>
  void solve_points(Pass pass, Velocities<Anchored>& bodies, const ContactTuning& tuning) {
    const Shifts<Anchored> shifts(*this);
    const Softness& soft = tuning.softness;
    const F linear = bodies.linear_parting();
    std::array<Demand, Count> demands;
    for (std::size_t i = 0; i < Count; ++i) {
      const Point& point = points_[i];
      const F gap = shifts.gap_of(point);
      // A point that is still apart may close its gap in this sub-step, and no more.
      Demand& demand = demands[i];
      demand = {
          linear + bodies.angular_parting(point) + (greater(gap, F{}) * tuning.inverse_substep),
          F{}, point.mass, point.impulse};
      if (pass == Pass::push) {
        demand.speed += greater(lesser(gap, F{}) * (soft.rate / Softness::firmness),
                                F{} - ContactTuning::max_push_speed);
        demand.give = gap > 0 ? F{} : coupling_of(i, i) * (Softness::leak / Softness::firmness);
        demand.mass = gap > 0 ? point.mass : point.mass * Softness::firmness;
      }
    }
    meet(demands, bodies, 4);
    for (std::size_t i = 0; i < Count; ++i) {
      points_[i].impulse = demands[i].impulse;
      if (pass == Pass::relax) {
        points_[i].total += demands[i].impulse;
      }
    }
  }

  template <bool Anchored>
  void solve_friction(Velocities<Anchored>& bodies) {
    F load{};
    F leverage{};
    for (const Point& point : points()) {
      load += point.impulse;
      leverage += point.impulse * point.lever;
    }
    const F most_twist = friction_ * leverage;
    const F spin = (bodies.angular_a - bodies.angular_b).dot(normal_);
    const F twist = lesser(greater(twist_ - (twist_mass_ * spin), -most_twist), most_twist);
    const Vector moment = normal_ * (twist - twist_);
    twist_ = twist;
    bodies.angular_a = bodies.angular_a + a_.spin_from(moment);
    if constexpr (!Anchored) {
      bodies.angular_b = bodies.angular_b - b_.spin_from(moment);
    }

    const Vector own = bodies.linear_a + bodies.angular_a.cross(arm_a_);
    const Vector slip = Anchored ? own : own - (bodies.linear_b + bodies.angular_b.cross(arm_b_));
    const Vector second = normal_.cross(tangent_);
    const F x = slip.dot(tangent_);
    const F y = slip.dot(second);
    const F first_wanted = slide_[0] - ((slide_mass_[0] * x) + (slide_mass_[1] * y));
    const F second_wanted = slide_[1] - ((slide_mass_[1] * x) + (slide_mass_[2] * y));
    const F size = square_roots((first_wanted * first_wanted) + (second_wanted * second_wanted));
    const F most = friction_ * load;
    const F share = size > most ? most / greater(size, F{} + 1e-30F) : F{} + 1;
    const Vector impulse = (tangent_ * ((first_wanted * share) - slide_[0])) +
                           (second * ((second_wanted * share) - slide_[1]));
    slide_ = {first_wanted * share, second_wanted * share};
    bodies.apply(impulse, arm_a_.cross(impulse), arm_b_.cross(impulse));
  }

  // Its impulses are not kept for the next step to start from.
  template <std::size_t Count, bool Anchored>
  void bounce(Velocities<Anchored>& bodies) {
    const Shifts<Anchored> shifts(*this);
    F pushed{};
    for (const Point& point : points()) {
      pushed += point.total;
    }
    std::array<Demand, Count> demands;
    for (std::size_t i = 0; i < Count; ++i) {
      const Point& point = points_[i];
      const F landed = shifts.gap_of(point) <= slop ? pushed : point.total;
      demands[i] = {bodies.linear_parting() + bodies.angular_parting(point) - point.rebound, F{},
                    lesser(landed, point.rebound) > 0 ? point.mass : F{}, F{}};
    }
    meet(demands, bodies, 16);
    for (std::size_t i = 0; i < Count; ++i) {
      points_[i].total += demands[i].impulse;
    }
  }

  template <std::size_t Count, bool Anchored>
  void solve_as(Pass pass, Velocities<Anchored>& bodies, const ContactTuning& tuning) {
    if constexpr (Count < Patch::max_points) {
      if (count_ > Count) {
        solve_as<Count + 1>(pass, bodies, tuning);
        return;
      }
    }
    if (pass == Pass::bounce) {
      bounce<Count>(bodies);
    } else {
      solve_points<Count>(pass, bodies, tuning);
    }
  }

  /// The speed that a unit impulse at one point gives another.
  [[nodiscard]] F coupling_of(std::size_t i, std::size_t j) const {
    return points_[std::max(i, j)].couplings[std::min(i, j)];
  }

  F restitution_;
  /// The acceleration with which the gap closes.
  F falling_;
  Response<F> b_;
  MoverLanes<F> movers_b_;
  Vector arm_b_;
  Response<F> a_;
  MoverLanes<F> movers_a_;
  Vector normal_;
  Vector tangent_;
  Vector arm_a_;
  F friction_;
  /// Along the tangent, and along the normal crossed with that.
  std::array<F, 2> slide_;
  /// A symmetric matrix: xx, xy and yy.
  std::array<F, 3> slide_mass_;
  F twist_;
  F twist_mass_;
  SolverBody* bodies_;
  std::size_t count_;
  // A bit for each lane.
  unsigned writes_a_;
  unsigned writes_b_;
  alignas(sizeof(F)) std::array<Point, Patch::max_points> points_;
};

}  // namespace orrery::physics::detail
