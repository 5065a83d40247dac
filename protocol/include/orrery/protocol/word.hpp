// Every replicated value is one 64-bit integer, a word. Both sides compare, send and checksum
// words, never floats, so they agree exactly and rounding error cannot accumulate.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include <orrery/protocol/schema.hpp>

namespace orrery::protocol {

using Word = std::int64_t;

/// The number that a word of any field stands for.
double to_number(Word word, const FieldSchema& field);

/// The string that a run of `text` fields holds.
std::string to_text(std::span<const Word> words);

}  // namespace orrery::protocol
