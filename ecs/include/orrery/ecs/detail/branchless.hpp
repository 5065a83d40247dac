// Choices that are made with bit masks. g++ turns ?: and && into branches when an operand could
// raise a floating-point flag, and then leaves the whole loop unvectorised.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include <orrery/ecs/math.hpp>

namespace orrery::detail {

inline constexpr float float_infinity = std::numeric_limits<float>::infinity();
inline constexpr float float_nan = std::numeric_limits<float>::quiet_NaN();

/// Takes a divisor off zero, and is too small to change any other that comes from floats.
inline constexpr double tiny_double = 1e-300;

template <class... Conditions>
constexpr bool all_hold(Conditions... conditions) {
  return (static_cast<unsigned>(conditions) & ...) != 0;
}

template <class... Conditions>
constexpr bool any_holds(Conditions... conditions) {
  return (static_cast<unsigned>(conditions) | ...) != 0;
}

template <class Bits, class Real>
constexpr Real blend(Bits mask, Real set, Real clear) {
  return std::bit_cast<Real>((std::bit_cast<Bits>(set) & mask) |
                             (std::bit_cast<Bits>(clear) & ~mask));
}

constexpr float choose(bool condition, float yes, float no) {
  return blend(0 - static_cast<std::uint32_t>(condition), yes, no);
}
constexpr double choose(bool condition, double yes, double no) {
  return blend(0 - static_cast<std::uint64_t>(condition), yes, no);
}
constexpr Vec3 choose(bool condition, const Vec3& yes, const Vec3& no) {
  return {choose(condition, yes.x, no.x), choose(condition, yes.y, no.y),
          choose(condition, yes.z, no.z)};
}
constexpr Quat choose(bool condition, const Quat& yes, const Quat& no) {
  return {choose(condition, yes.x, no.x), choose(condition, yes.y, no.y),
          choose(condition, yes.z, no.z), choose(condition, yes.w, no.w)};
}

/// Both give `a` if either is NaN.
template <class Real>
constexpr Real lesser_of(Real a, Real b) {
  return choose(b < a, b, a);
}
template <class Real>
constexpr Real greater_of(Real a, Real b) {
  return choose(b > a, b, a);
}

constexpr Vec3 lesser_parts(const Vec3& a, const Vec3& b) {
  return {lesser_of(a.x, b.x), lesser_of(a.y, b.y), lesser_of(a.z, b.z)};
}
constexpr Vec3 greater_parts(const Vec3& a, const Vec3& b) {
  return {greater_of(a.x, b.x), greater_of(a.y, b.y), greater_of(a.z, b.z)};
}

constexpr float absolute(float x) { return __builtin_fabsf(x); }
constexpr double absolute(double x) { return __builtin_fabs(x); }
constexpr float with_sign_of(float sign, float x) { return __builtin_copysignf(x, sign); }
constexpr bool has_minus_sign(float x) { return std::bit_cast<std::int32_t>(x) < 0; }

/// Use this and never a cast. When g++ 12 vectorises a pair of casts to float whose results are
/// widened again, it drops their rounding. An addition that it may not remove keeps the two apart.
constexpr float to_float(double x) {
  const auto rounded = static_cast<float>(x);
  return with_sign_of(rounded, rounded + 0);
}

}  // namespace orrery::detail
