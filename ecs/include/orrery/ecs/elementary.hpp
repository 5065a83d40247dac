// Trigonometry, exponentials and logarithms that give the same bits on every processor, and have no
// branch that would stop a loop from being vectorised. The names differ from the C library's, so
// that a call can never go to that by mistake.
//
// An ulp is the gap between two floats at the true result. An error under 0.6 ulp means that a
// result which a float can hold is exact: power(10, 3) is 1000. Zeros, infinities and NaN give what
// they give in C, and errno is never set.
#pragma once

#include <bit>
#include <cstdint>
#include <numbers>

#include <orrery/ecs/detail/approximations.hpp>
#include <orrery/ecs/detail/branchless.hpp>
#include <orrery/ecs/math.hpp>

namespace orrery {

/// Limits x to [low, high], and leaves NaN as it is. Unlike std::clamp, it does not keep a loop
/// from being vectorised.
constexpr float clamped(float x, float low, float high) {
  return detail::lesser_of(detail::greater_of(x, low), high);
}

/// Replaces `tan`, within 0.6 ulp for angles up to a million radians either way. Keep angles
/// wrapped.
constexpr float tangent(float radians) {
  const double shifted = (radians * (2 / std::numbers::pi)) + detail::double_rounder;
  const double quarters = shifted - detail::double_rounder;
  // pi / 2 in two parts, the first short enough that its product is exact.
  const double x = radians - (quarters * 0x1.921fb544p0) - (quarters * 0x1.0b4611a626331p-34);
  // Lambert's continued fraction, to six terms.
  const double rise = x * detail::polynomial(x * x, 10395, -1260, 21);
  const double run = detail::polynomial(x * x, 10395, -4725, 210, -1);
  const std::uint64_t odd = 0 - (std::bit_cast<std::uint64_t>(shifted) & 1U);
  return detail::to_float(detail::blend(odd, -run, rise) / detail::blend(odd, rise, run));
}

/// Replaces `atan2`: returns the angle from the x axis to (x, y), in [-pi, pi] and within 0.6 ulp.
/// With one argument, it replaces `atan`.
constexpr float arc_tangent(float y, float x = 1) {
  using detail::choose;
  const float rise = detail::absolute(y);
  const float run = detail::absolute(x);
  const bool steep = rise > run;
  // Neither 0 / 0 nor infinity / infinity may reach the division.
  const bool equal = rise == run;
  const float low = choose(equal, choose(run == 0, 0.F, 1.F), choose(steep, run, rise));
  const float high = choose(equal, 1.F, choose(steep, rise, run));
  // The angle is measured from the nearest axis, forwards or backwards.
  const float quarters = choose(steep, 1.F, choose(detail::has_minus_sign(x), 2.F, 0.F));
  const float towards = detail::with_sign_of(choose(steep, -x, x), low);
  const double angle = (quarters * (std::numbers::pi / 2)) +
                       detail::small_arc_tangent(towards / (high + detail::tiny_double));
  return detail::with_sign_of(y, detail::to_float(angle));
}

/// Replaces `asin`, in [-pi / 2, pi / 2] and within 0.6 ulp. Rounding often takes a sine just past
/// 1 or -1, so x is clamped to that range where C would give NaN.
inline float arc_sine(float x) {
  const double sin = clamped(x, -1, 1);
  const double cos = __builtin_sqrt(1 - (sin * sin));
  return detail::to_float(2 * detail::small_arc_tangent(sin / (1 + cos)));
}

/// Replaces `acos`, in [0, pi] and within 0.6 ulp. It clamps x as arc_sine() does.
inline float arc_cosine(float x) {
  const double cos = detail::lesser_of(detail::absolute(x), 1.F);
  const double acute = 2 * detail::small_arc_tangent(__builtin_sqrt((1 - cos) / (1 + cos)));
  const float half_turns = detail::choose(x < 0, 1.F, 0.F);
  return detail::to_float(detail::absolute((half_turns * std::numbers::pi) - acute));
}

/// Replaces `exp`: returns e to the power x, within 0.6 ulp.
constexpr float exponential(float x) {
  return detail::to_float(detail::two_to_the(clamped(x, -200, 200) * std::numbers::log2e));
}

/// Replaces `log`: returns the natural logarithm, within 0.6 ulp. The result is NaN for a negative
/// x.
constexpr float logarithm(float x) {
  const float result = detail::to_float(detail::binary_logarithm(x) * std::numbers::ln2);
  return detail::choose(x < 0, detail::float_nan, result);
}

/// Replaces `pow`, within 0.6 ulp. A negative base needs a whole exponent, or else the result is
/// NaN.
constexpr float power(float base, float exponent) {
  using detail::all_hold, detail::choose;
  const double doublings = exponent * detail::binary_logarithm(base);
  const float size = detail::to_float(
      detail::two_to_the(detail::lesser_of(detail::greater_of(doublings, -200.0), 200.0)));

  const bool whole = detail::is_whole(exponent);
  const bool odd = all_hold(whole, !detail::is_whole(exponent / 2));
  // These would otherwise come to zero times infinity, or times NaN.
  const bool one = detail::any_holds(exponent == 0, base == 1, all_hold(base == -1, whole));
  const bool complex = all_hold(base < 0, base != -detail::float_infinity, !whole);
  return detail::with_sign_of(choose(odd, base, 1.F),
                              choose(one, 1.F, choose(complex, detail::float_nan, size)));
}

}  // namespace orrery
