// How `packed` guesses a value, so that only the error, a residual, need be sent. All arithmetic
// wraps, so any words at all come back exactly.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <type_traits>
#include <utility>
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
    case 4: body(std::integral_constant<std::size_t, 4>{}); break;
    default: body(std::integral_constant<std::size_t, 0>{});
  }
  // clang-format on
}

/// Follows one component through one block. A slot that has the component is expected to carry on
/// as it went, by its trend, which takes no state here. One that gains it, and a buffer's element,
/// is expected to equal the last such.
class Predictor {
 public:
  static constexpr std::size_t w = 3;

  void start(const ComponentSchema& component) {
    last_new_.assign(component.fields.size(), 0);
    unit_ = component.rotation ? std::llround(1 / component.fields[0].step) : 0;
  }

  /// If so, the field `w` takes no guess, and the next two give its residual and its word.
  [[nodiscard]] bool is_rotation() const { return unit_ != 0; }

  [[nodiscard]] Word residual_of_w(const Word* quaternion) const {
    const Word word = quaternion[w];
    const Word error = wrapping_subtract(word < 0 ? ~word : word, remaining_length(quaternion));
    return wrapping_add(error, error) | (word < 0 ? 1 : 0);
  }

  [[nodiscard]] Word word_of_w(const Word* xyz, Word residual) const {
    const Word size = wrapping_add(residual >> 1, remaining_length(xyz)) & INT64_MAX;
    return (residual & 1) != 0 ? ~size : size;
  }

  /// For a value that is new.
  void to_residuals(const Word* values, Word* out) {
    for (std::size_t field = 0; Word & last : last_new_) {
      out[field] = wrapping_subtract(values[field], std::exchange(last, values[field]));
      ++field;
    }
    if (is_rotation()) {
      out[w] = residual_of_w(values);
    }
  }

  /// The inverse, in place.
  void to_values(Word* words) {
    for (std::size_t field = 0; Word & last : last_new_) {
      words[field] = last = is_rotation() && field == w ? word_of_w(words, words[w])
                                                        : wrapping_add(words[field], last);
      ++field;
    }
  }

 private:
  // A unit quaternion's w follows from x, y and z, but for its sign and a little rounding. Unlike
  // dropping the largest of the four, this loses nothing, and leaves the others easy to predict.
  [[nodiscard]] Word remaining_length(const Word* xyz) const {
    Word square = unit_ * unit_;
    for (const Word word : std::span(xyz, w)) {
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
