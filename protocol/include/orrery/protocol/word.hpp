// Every replicated value is one 64-bit integer, a word. Both sides compare, send and checksum
// words, never floats, so they agree exactly and rounding error cannot accumulate.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include <orrery/protocol/schema.hpp>

namespace orrery::protocol {

/// One field's value as it is sent. FieldSchema::kind says what it stands for.
using Word = std::int64_t;

/// Returns the number that a word stands for in this field, with the field's step applied.
double to_number(Word word, const FieldSchema& field);

/// Returns the string that a run of `text` fields holds.
std::string to_text(std::span<const Word> words);

}  // namespace orrery::protocol
