// A bit for each cell, by row or by column, so that a line is scanned 64 cells at a time.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace orrery::navigation::detail {

/// Every bit starts set. A scan relies on those at the two ends of a line staying so.
class BitLines {
 public:
  BitLines(int lines, int length)
      : stride_((static_cast<std::size_t>(length) + 63) / 64),
        words_(stride_ * static_cast<std::size_t>(lines), ~std::uint64_t{0}) {}

  void set(int line, int position, bool value) {
    std::uint64_t& word = words_[index_of(line, position)];
    const std::uint64_t bit = std::uint64_t{1} << (position & 63);
    word = value ? word | bit : word & ~bit;
  }

  /// The first set bit at or after the position.
  [[nodiscard]] int next(int line, int position) const {
    std::size_t index = index_of(line, position);
    std::uint64_t word = words_[index] >> (position & 63);
    while (word == 0) {
      position = (position | 63) + 1;
      word = words_[++index];
    }
    return position + std::countr_zero(word);
  }

  /// The first set bit at or before the position.
  [[nodiscard]] int previous(int line, int position) const {
    std::size_t index = index_of(line, position);
    std::uint64_t word = words_[index] << (63 - (position & 63));
    while (word == 0) {
      position = (position & ~63) - 1;
      word = words_[--index];
    }
    return position - std::countl_zero(word);
  }

  /// The first clear bit at or after the position, or one past the line's words.
  [[nodiscard]] int next_clear(int line, int position) const {
    for (; static_cast<std::size_t>(position) < stride_ * 64; position = (position | 63) + 1) {
      if (const std::uint64_t word = ~words_[index_of(line, position)] >> (position & 63)) {
        return position + std::countr_zero(word);
      }
    }
    return position;
  }

 private:
  [[nodiscard]] std::size_t index_of(int line, int position) const {
    return (static_cast<std::size_t>(line) * stride_) + (static_cast<std::size_t>(position) / 64);
  }

  std::size_t stride_;
  std::vector<std::uint64_t> words_;
};

}  // namespace orrery::navigation::detail
