// Turns floating-point values into words.
#pragma once

#include <cmath>

#include <orrery/protocol/word.hpp>

namespace orrery::protocol {

/// For a floating-point field: the nearest number of steps, or the bits if it has no step.
Word quantise(double value, const FieldSchema& field);

/// The same for a field with a step, with the usual case inline.
inline Word count_steps(double value, double steps_per_unit, const FieldSchema& field) {
  const double steps = value * steps_per_unit;
  return std::abs(steps) < 0x1p62 ? static_cast<Word>(steps + std::copysign(0.5, steps))
                                  : quantise(value, field);
}

}  // namespace orrery::protocol
