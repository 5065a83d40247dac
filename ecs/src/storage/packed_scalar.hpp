// One number, entity or text as hashes and saves have it.
#pragma once

#include <cmath>
#include <limits>
#include <string>

#include <orrery/ecs/detail/leaves.hpp>

namespace orrery::detail {

// Which NaN an operation gives depends on the order of its operands, which is the compiler's
// choice.
template <class Float>
void pack_float(const std::byte* bytes, std::string& out) {
  auto value = load<Float>(bytes);
  if (std::isnan(value)) {
    value = std::numeric_limits<Float>::quiet_NaN();
  }
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

inline void pack_scalar(const FieldType& type, const std::byte* bytes, std::string& out) {
  if (type.kind == FieldKind::float32) {
    pack_float<float>(bytes, out);
  } else if (type.kind == FieldKind::float64) {
    pack_float<double>(bytes, out);
  } else {
    out.append(reinterpret_cast<const char*>(bytes), type.size);
  }
}

}  // namespace orrery::detail
