// The pieces of the `packed` encoding: varints, runs of numbers and lists of slots.
//
// A run gives each number the same few bits. One that does not fit has them all set, and the rest
// of it follows the run as a varint. So the odd turn or teleport does not widen its whole column.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include <orrery/protocol/frame.hpp>

#include "changes.hpp"

namespace orrery::protocol {

constexpr std::uint64_t zigzag(Word word) {
  return (static_cast<std::uint64_t>(word) << 1) ^ static_cast<std::uint64_t>(word >> 63);
}

constexpr Word unzigzag(std::uint64_t number) {
  return static_cast<Word>((number >> 1) ^ (0 - (number & 1)));
}

class Packer {
 public:
  void clear() { size_ = 0; }
  [[nodiscard]] Bytes bytes() const { return std::as_bytes(std::span(bytes_).first(size_)); }

  void varint(std::uint64_t number) {
    size_ =
        static_cast<std::size_t>(put_varint(room_for(max_varint_bytes), number) - bytes_.data());
  }
  void uint32(std::uint32_t number);
  /// Overwrites the first four bytes.
  void set_first_uint32(std::uint32_t number);
  void slots(std::span<const Slot> slots);

  /// A run of `number(0)` to `number(count - 1)`.
  template <class Number>
  void run(std::size_t count, Number number) {
    if (count == 0) {
      return;
    }
    if (count > numbers_.size()) {
      numbers_.resize(count);
    }
    std::uint64_t* numbers = numbers_.data();
    std::uint64_t any = 0;
    for (std::size_t index = 0; index < count; ++index) {
      any |= numbers[index] = number(index);
    }
    any == 0 ? varint(0) : pack({numbers, count});
  }

 private:
  static constexpr std::size_t max_varint_bytes = 10;

  static std::uint8_t* put_varint(std::uint8_t* out, std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) {
      *out++ = static_cast<std::uint8_t>(number | 0x80);
    }
    *out++ = static_cast<std::uint8_t>(number);
    return out;
  }
  std::uint8_t* room_for(std::size_t bytes) {
    if (size_ + bytes > bytes_.size()) [[unlikely]] {
      bytes_.resize(size_ + bytes);
    }
    return bytes_.data() + size_;
  }
  void pack(std::span<std::uint64_t> numbers);

  std::vector<std::uint8_t> bytes_;
  std::size_t size_ = 0;
  std::vector<std::uint64_t> numbers_;
  std::vector<std::uint32_t> range_starts_;
};

/// Its calls throw ProtocolError if the bytes are wrong or run out.
class Unpacker {
 public:
  void start(Bytes bytes) {
    next_ = reinterpret_cast<const std::uint8_t*>(bytes.data());
    end_ = next_ + bytes.size();
  }
  [[nodiscard]] Bytes rest() const { return std::as_bytes(std::span(next_, end_)); }

  std::uint64_t varint() { return next_ != end_ && *next_ < 0x80 ? *next_++ : long_varint(); }
  std::uint32_t uint32();
  /// The budget must have room for that many slots of a stream.
  void slots(Slots& slots, const MemoryBudget& budget) {
    const std::uint64_t ranges = varint();
    ranges == 0 ? slots.clear() : read_ranges(ranges, slots, budget);
  }

  /// Calls `store(index, number)` for each, and for some once more, which then counts.
  template <class Store>
  void run(std::size_t count, Store store) {
    const std::uint64_t header = count == 0 ? 0 : varint();
    if (header <= 1) {
      for (std::size_t index = 0; index < count; ++index) {
        store(index, header == 0 ? 0 : varint());
      }
      return;
    }
    const std::size_t width = header - 1;
    const std::uint8_t* packed = take_bits(count, width);
    const std::uint64_t escape = (std::uint64_t{1} << width) - 1;
    // Those that did not fit are gathered with no branch: the processor could not guess it.
    std::uint32_t* escapes = escapes_.data();
    std::size_t escaped = 0;
    for (std::size_t index = 0, bit = 0; index < count; ++index, bit += width) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, packed + (bit / 8), sizeof bits);
      const std::uint64_t number = (bits >> (bit % 8)) & escape;
      store(index, number);
      escapes[escaped] = static_cast<std::uint32_t>(index);
      escaped += number == escape ? 1U : 0U;
    }
    for (const std::uint32_t index : std::span(escapes, escaped)) {
      store(index, escape + varint());
    }
  }

 private:
  const std::uint8_t* take(std::size_t count);
  /// A whole word may be read from any of the bytes that it gives.
  const std::uint8_t* take_bits(std::size_t count, std::size_t width);
  std::uint64_t long_varint();
  void read_ranges(std::uint64_t ranges, Slots& slots, const MemoryBudget& budget);

  const std::uint8_t* next_ = nullptr;
  const std::uint8_t* end_ = nullptr;
  std::vector<std::uint32_t> escapes_;
  std::vector<std::uint8_t> padded_;
  /// Gaps, and then extras.
  std::vector<std::uint32_t> ranges_;
};

}  // namespace orrery::protocol
