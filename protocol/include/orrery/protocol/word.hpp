// Every replicated value is one 64-bit integer, a word. Both sides compare, send and checksum
// words, never floats, so they agree exactly and rounding error cannot accumulate.
#pragma once

#include <cstdint>

#include <orrery/protocol/schema.hpp>

namespace orrery::protocol {

using Word = std::int64_t;

/// For a floating-point field: the nearest number of steps, or the bits if it has no step.
Word quantise(double value, const FieldSchema& field);

/// The number that a word of any field stands for.
double to_number(Word word, const FieldSchema& field);

}  // namespace orrery::protocol
