#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include <orrery/protocol/quantise.hpp>

namespace orrery::protocol {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr Word nan_word = std::numeric_limits<Word>::min();
constexpr Word infinity_word = std::numeric_limits<Word>::max();
constexpr double most_steps = 0x1p62;

double from_steps(Word word, double step) {
  if (word == nan_word) {
    return nan;
  }
  if (word == infinity_word || word == -infinity_word) {
    return word > 0 ? infinity : -infinity;
  }
  // Dividing by 1000 gives 1.234 where multiplying by 0.001 can give 1.2340000000000002.
  return static_cast<double>(word) / (1 / step);
}

}  // namespace

Word quantise(double value, const FieldSchema& field) {
  if (field.step > 0) {
    if (!std::isfinite(value)) {
      return std::isnan(value) ? nan_word : (value > 0 ? 1 : -1) * infinity_word;
    }
    const double steps = std::clamp(value * (1 / field.step), -most_steps, most_steps);
    return static_cast<Word>(steps + std::copysign(0.5, steps));
  }
  value = std::isnan(value) ? nan : value;
  return field.kind == ValueKind::float32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                          : std::bit_cast<Word>(value);
}

double to_number(Word word, const FieldSchema& field) {
  switch (field.kind) {
    case ValueKind::float32:
      return field.step > 0 ? from_steps(word, field.step)
                            : std::bit_cast<float>(static_cast<std::uint32_t>(word));
    case ValueKind::float64:
      return field.step > 0 ? from_steps(word, field.step) : std::bit_cast<double>(word);
    case ValueKind::unsigned_integer:
    case ValueKind::entity:
      return static_cast<double>(static_cast<std::uint64_t>(word));
    default:
      return static_cast<double>(word);
  }
}

std::string to_text(std::span<const Word> words) {
  std::string text;
  for (const Word word : words) {
    for (unsigned shift = 0; shift < 64; shift += 8) {
      text += static_cast<char>(word >> shift);
    }
  }
  return text.substr(0, text.find('\0'));
}

}  // namespace orrery::protocol
