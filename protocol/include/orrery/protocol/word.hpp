// Every replicated value is one 64-bit integer, a word. Both sides compare, send and checksum
// words, never floats, so they agree exactly and rounding error cannot accumulate.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>

#include <orrery/protocol/schema.hpp>

namespace orrery::protocol {

using Word = std::int64_t;

/// For a floating-point field: the nearest number of steps, or the bits if it has no step.
Word quantise(double value, const FieldSchema& field);

/// The same for a field with a step, with the usual case inline.
inline Word count_steps(double value, double steps_per_unit, const FieldSchema& field) {
  const double steps = value * steps_per_unit;
  return std::abs(steps) < 0x1p62 ? static_cast<Word>(steps + std::copysign(0.5, steps))
                                  : quantise(value, field);
}

/// The number that a word of any field stands for.
double to_number(Word word, const FieldSchema& field);

/// The string that a run of `text` fields holds.
std::string to_text(std::span<const Word> words);

}  // namespace orrery::protocol
