// Taking points and directions from the world into an entity's own frame. As in math.hpp, the
// results are the same on every processor.
#pragma once

#include <orrery/ecs/detail/branchless.hpp>
#include <orrery/ecs/detail/double3.hpp>
#include <orrery/ecs/transform.hpp>

namespace orrery {

/// Returns the matrix that undoes this one, with any scale or shear. For example,
/// `inverse(frame).point(target)` is the target in the entity's frame. Each column's error is under
/// 2e-7 of its length.
///
/// A matrix that flattens space, as a Scale of 0 does, has no inverse. The result then takes
/// everything to zero, as it does if the inverse is too large for floats.
constexpr LocalToWorld inverse(const LocalToWorld& frame) {
  using detail::absolute, detail::Double3, detail::widened;
  const Double3 a = widened(frame.column(0));
  const Double3 b = widened(frame.column(1));
  const Double3 c = widened(frame.column(2));
  const Double3 bc = b.cross(c);
  const Double3 ca = c.cross(a);
  const Double3 ab = a.cross(b);
  const double volume = a.dot(bc);

  const double scale = 1 / (volume + detail::tiny_double);
  const Double3 back = widened(-frame.position());
  const Vec3 x = (Double3{bc.x, ca.x, ab.x} * scale).rounded();
  const Vec3 y = (Double3{bc.y, ca.y, ab.y} * scale).rounded();
  const Vec3 z = (Double3{bc.z, ca.z, ab.z} * scale).rounded();
  const Vec3 shift = (Double3{bc.dot(back), ca.dot(back), ab.dot(back)} * scale).rounded();

  // Rounding leaves a flattened matrix a little volume: a few ulps of the products that make it up.
  const auto products = [](const Double3& u, const Double3& v) {
    return absolute(u.x * v.x) + absolute(u.y * v.y) + absolute(u.z * v.z);
  };
  const double noise = 0x1p-21 * (products(a, bc) + products(b, ca) + products(c, ab));
  const Double3 sum = widened(x) + widened(y) + widened(z) + widened(shift);
  const bool exists =
      detail::all_hold(absolute(volume) > noise, detail::is_finite_double(sum.x + sum.y + sum.z));
  const auto kept = [exists](float entry) { return detail::choose(exists, entry, 0.F); };
  return {{kept(x.x), kept(x.y), kept(x.z), 0, kept(y.x), kept(y.y), kept(y.z), 0,  //
           kept(z.x), kept(z.y), kept(z.z), 0, kept(shift.x), kept(shift.y), kept(shift.z), 1}};
}

}  // namespace orrery
