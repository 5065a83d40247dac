// The polynomials behind elementary.hpp. Each interpolates its function at the Chebyshev nodes of
// the stated range. A change here changes the results of every simulation that uses them.
#pragma once

#include <bit>
#include <cstdint>
#include <numbers>

#include <orrery/ecs/detail/branchless.hpp>

namespace orrery::detail {

/// Adding it rounds a double to a whole number, and leaves that number in the low bits.
inline constexpr double double_rounder = 0x1.8p52;

/// The lowest power comes first.
template <class... Higher>
constexpr double polynomial(double x, double lowest, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return lowest;
  } else {
    return lowest + (x * polynomial(x, higher...));
  }
}

/// For x in [-1, 1], with a relative error of 3e-9.
constexpr double small_arc_tangent(double x) {
  return x * polynomial(x * x, 0.99999999716, -0.33333276292, 0.19998075281, -0.14260016083,
                        0.10932341501, -0.08349724968, 0.05708955593, -0.03035186479, 0.01048764925,
                        -0.00170117006);
}

/// For x in [-1000, 1000], with a relative error of 3e-9.
constexpr double two_to_the(double x) {
  const double shifted = x + double_rounder;
  const double fraction = x - (shifted - double_rounder);
  const auto whole = std::bit_cast<double>((std::bit_cast<std::uint64_t>(shifted) + 1023) << 52);
  // NOLINTNEXTLINE(modernize-use-std-numbers): the fit is near ln 2, and better than it.
  return whole * polynomial(fraction, 1, 0.69314720670, 0.24022650922, 0.05550327227, 0.00961805668,
                            0.00134004282, 0.00015461445);
}

/// The logarithm of |x| to base 2, with a relative error of 5e-12. A power multiplies that error by
/// up to 100.
constexpr double binary_logarithm(float x) {
  // |x| = mantissa * 2^exponent, with the mantissa between the roots of 1/2 and of 2. No float is
  // subnormal as a double.
  constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
  constexpr auto lowest = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  const float size = absolute(x);
  const auto bits = std::bit_cast<std::uint64_t>(double{size});
  const std::uint64_t biased = (bits + (one - lowest)) >> 52;
  const auto mantissa = std::bit_cast<double>(bits + one - (biased << 52));
  // AVX2 cannot convert a 64-bit integer, so it goes into the low bits of a double.
  const double exponent =
      std::bit_cast<double>(std::bit_cast<std::uint64_t>(double_rounder) + biased) -
      (double_rounder + 1023);

  const double ratio = (mantissa - 1) / (mantissa + 1);
  // NOLINTBEGIN(modernize-use-std-numbers): one of these is near Euler's constant by chance.
  const double fraction = ratio * polynomial(ratio * ratio, 2.8853900817900, 0.9617966734515,
                                             0.5770835660049, 0.4116737662377, 0.3407120415619);
  // NOLINTEND(modernize-use-std-numbers)
  const float not_finite =
      choose(size == 0, -float_infinity, choose(size < float_infinity, 0.F, size));
  return (exponent + not_finite) + fraction;
}

/// Infinity counts as whole.
constexpr bool is_whole(float x) {
  const float size = absolute(x);
  return any_holds(size >= 0x1p23F, (size + 0x1p23F) - 0x1p23F == size);
}

}  // namespace orrery::detail
