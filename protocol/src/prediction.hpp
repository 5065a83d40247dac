// How `packed` guesses a value, so that only the error, a residual, need be sent. All arithmetic
// wraps, so any words at all come back exactly.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <type_traits>
#include <vector>

#include <orrery/protocol/component_table.hpp>

namespace orrery::protocol {

constexpr Word wrapping_add(Word a, Word b) {
  return static_cast<Word>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

constexpr Word wrapping_subtract(Word a, Word b) {
  return static_cast<Word>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}

/// Calls `body` with the width as a constant if it is small, and with 0 otherwise.
template <class Body>
void with_width(std::size_t width, Body body) {
  // clang-format off
  switch (width) {
    case 1: body(std::integral_constant<std::size_t, 1>{}); break;
    case 2: body(std::integral_constant<std::size_t, 2>{}); break;
    case 3: body(std::integral_constant<std::size_t, 3>{}); break;
    default: body(std::integral_constant<std::size_t, 0>{});
  }
  // clang-format on
}

/// Follows one component through one block. A slot that has the component is expected to carry on
/// as it went. One that gains it, and a buffer's element, is expected to equal the last such.
class Predictor {
 public:
  void start(const ComponentSchema& component) {
    last_new_.assign(component.fields.size(), 0);
    unit_ = component.rotation ? std::llround(1 / component.fields[0].step) : 0;
  }

  /// False if ComponentTable::Editor, with word plus trend, is all that a slot needs.
  [[nodiscard]] bool special() const { return unit_ != 0; }

  /// `old` is the table in which the slot has the component, or null.
  void to_residuals(const ComponentTable* old, Slot slot, std::span<const Word> values, Word* out) {
    for (std::size_t field = 0; field < values.size(); ++field) {
      out[field] = wrapping_subtract(values[field], guess(old, slot, field));
    }
    if (special()) {
      const Word w = values[3];
      const Word error = wrapping_subtract(w < 0 ? ~w : w, remaining_length(values));
      out[3] = wrapping_add(error, error) | (w < 0 ? 1 : 0);
    }
    remember(old, values);
  }

  /// The inverse, in place.
  void to_values(const ComponentTable* old, Slot slot, std::span<Word> words) {
    const Word last = special() ? words[3] : 0;
    for (std::size_t field = 0; field < words.size(); ++field) {
      words[field] = wrapping_add(words[field], guess(old, slot, field));
    }
    if (special()) {
      const Word size = wrapping_add(last >> 1, remaining_length(words)) & INT64_MAX;
      words[3] = (last & 1) != 0 ? ~size : size;
    }
    remember(old, words);
  }

 private:
  [[nodiscard]] Word guess(const ComponentTable* old, Slot slot, std::size_t field) const {
    if (old == nullptr) {
      return last_new_[field];
    }
    return wrapping_add(old->words(slot)[field], old->has_trends() ? old->trends(slot)[field] : 0);
  }

  void remember(const ComponentTable* old, std::span<const Word> values) {
    if (old == nullptr) {
      std::ranges::copy(values, last_new_.begin());
    }
  }

  // A unit quaternion's w follows from x, y and z, but for its sign and a little rounding. Unlike
  // dropping the largest of the four, this loses nothing, and leaves the others easy to predict.
  [[nodiscard]] Word remaining_length(std::span<const Word> quaternion) const {
    Word square = unit_ * unit_;
    for (const Word word : quaternion.first(3)) {
      const Word bounded = std::clamp(word, -unit_, unit_);
      square -= bounded * bounded;
    }
    return static_cast<Word>(std::sqrt(static_cast<double>(std::max<Word>(square, 0))));
  }

  std::vector<Word> last_new_;
  /// For a rotation, the steps in 1.
  Word unit_ = 0;
};

}  // namespace orrery::protocol
