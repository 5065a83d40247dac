// The arithmetic of one joint. It is a few rows, each of which holds one direction or one angle,
// and all are solved together. One by one, a small body on a long arm would take hundreds of
// rounds.
#pragma once

#include <orrery/physics/joint.hpp>

#include "dynamics/step_context.hpp"

namespace orrery::physics::detail {

class JointConstraint {
 public:
  /// The proxy of the base is null for the world. The state must outlive this.
  JointConstraint(const StepContext& step, const Joint& joint, const Proxy& body, const Proxy* base,
                  JointState& state);

  /// Only a warm start, a push or a relaxation. It changes no mover but its own dynamic ones.
  void solve(StepContext& step, Pass pass, const Softness& softness);

  /// The movers. Each is 0 if it keeps still.
  std::uint32_t a;
  std::uint32_t b;

 private:
  static constexpr std::size_t max_rows = 8;

  /// Which of the state's impulses a row has. Those that hold exactly come first.
  enum Slot : std::uint8_t { motor_slot = 6, low_slot, high_slot, swing_slot };

  /// Its speed is linear . (va - vb) + turn_a . wa - turn_b . wb.
  struct Row {
    Vec3 linear{};
    Vec3 turn_a{};
    Vec3 turn_b{};
    /// It must be zero, or for a limit, no less.
    float error = 0;
    std::uint8_t slot = 0;
  };

  /// One end as the step begins.
  struct End {
    /// From its centre of mass to the anchor.
    Vec3 arm;
    /// That of the body, or the one that the base wants it to have.
    Quat rotation;
  };

  /// An impulse on the body, whose opposite is on the base, and its moment on each.
  using Wrench = std::array<core::Double3, 3>;
  using Speeds = std::array<double, max_rows>;

  void make_rows(const StepContext& step);
  void hold(const Row& row);
  void drive(Row coordinate, float value);
  void factor(const StepContext& step);
  [[nodiscard]] Speeds wanted_changes(const StepContext& step, Pass pass,
                                      const Softness& softness) const;
  [[nodiscard]] Speeds impulses_for(Speeds changes, float substep) const;
  [[nodiscard]] Wrench wrench_of(const Speeds& impulses) const;
  void apply(StepContext& step, const Wrench& wrench) const;

  Joint joint_;
  JointState* state_;
  End end_a_;
  End end_b_;
  /// From the base's anchor to the body's, as the step begins.
  Vec3 apart_;
  /// In this sub-step. The next begins by repeating it, although the rows have turned since.
  Wrench applied_{};
  std::array<Row, max_rows> rows_;
  std::size_t count_ = 0;
  /// How many of the rows hold exactly.
  std::size_t held_ = 0;
  /// How much each row's impulse changes each row's speed.
  std::array<Speeds, max_rows> coupling_{};
  /// The same, after the rows that hold exactly have been eliminated from those below them.
  std::array<Speeds, max_rows> reduced_{};
};

}  // namespace orrery::physics::detail
