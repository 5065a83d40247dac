// Moves bodies' values between their own records and the lanes of vectors.
#pragma once

#include "dynamics/step_context.hpp"

namespace orrery::physics::detail {

/// Turns four rows into four columns, in each half of a Float8.
template <class F>
std::array<F, 4> transposed(const std::array<F, 4>& rows) {
  const auto zip = [](F a, F b) -> std::array<F, 2> {
    if constexpr (width_of<F> == 4) {
      return {__builtin_shufflevector(a, b, 0, 4, 1, 5), __builtin_shufflevector(a, b, 2, 6, 3, 7)};
    } else {
      return {__builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13),
              __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15)};
    }
  };
  const auto [even_low, even_high] = zip(rows[0], rows[2]);
  const auto [odd_low, odd_high] = zip(rows[1], rows[3]);
  const auto [x, y] = zip(even_low, odd_low);
  const auto [z, w] = zip(even_high, odd_high);
  return {x, y, z, w};
}

template <class F>
using MoverLanes = std::array<std::uint32_t, width_of<F>>;

template <class F>
WideVec3<F> gather(const SolverBody* bodies, const MoverLanes<F>& movers,
                   Float4 SolverBody::* member) {
  const auto row = [&](std::size_t lane) -> F {
    if constexpr (width_of<F> == 4) {
      return bodies[movers[lane]].*member;
    } else {
      return __builtin_shufflevector(bodies[movers[lane]].*member, bodies[movers[lane + 4]].*member,
                                     0, 1, 2, 3, 4, 5, 6, 7);
    }
  };
  const auto [x, y, z, unused] = transposed<F>({row(0), row(1), row(2), row(3)});
  return {x, y, z};
}

/// Writes the velocities of the lanes whose bits are set.
template <class F>
void scatter(SolverBody* bodies, const MoverLanes<F>& movers, unsigned lanes,
             const WideVec3<F>& linear, const WideVec3<F>& angular) {
  const std::array<F, 4> v = transposed<F>({linear.x, linear.y, linear.z, F{}});
  const std::array<F, 4> w = transposed<F>({angular.x, angular.y, angular.z, F{}});
  const auto write = [&](std::size_t lane, Float4 velocity, Float4 angular_velocity) {
    if ((lanes >> lane & 1U) != 0) [[likely]] {
      bodies[movers[lane]].velocity = velocity;
      bodies[movers[lane]].angular_velocity = angular_velocity;
    }
  };
  for (std::size_t row = 0; row < 4; ++row) {
    write(row, __builtin_shufflevector(v[row], v[row], 0, 1, 2, 3),
          __builtin_shufflevector(w[row], w[row], 0, 1, 2, 3));
    if constexpr (width_of<F> == 8) {
      write(row + 4, __builtin_shufflevector(v[row], v[row], 4, 5, 6, 7),
            __builtin_shufflevector(w[row], w[row], 4, 5, 6, 7));
    }
  }
}

/// How one side of each lane answers an impulse.
template <class F>
struct Response {
  WideVec3<F> inverse_mass;
  // Of the inverse inertia, which is symmetric.
  WideVec3<F> diagonal;
  /// yz, zx and xy.
  WideVec3<F> across;

  [[nodiscard]] WideVec3<F> spin_from(const WideVec3<F>& v) const {
    return {(diagonal.x * v.x) + (across.z * v.y) + (across.y * v.z),
            (across.z * v.x) + (diagonal.y * v.y) + (across.x * v.z),
            (across.y * v.x) + (across.x * v.y) + (diagonal.z * v.z)};
  }

  void set(std::size_t lane, const Mover& mover) {
    const Mat3& m = mover.inverse_inertia;
    inverse_mass.set(lane, mover.inverse_mass);
    diagonal.set(lane, {m.x.x, m.y.y, m.z.z});
    across.set(lane, {m.y.z, m.z.x, m.x.y});
  }
};

}  // namespace orrery::physics::detail
