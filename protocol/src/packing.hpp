// The pieces of the `packed` encoding: varints, runs of numbers and lists of slots.
//
// A run gives each number the same few bits. One that does not fit has them all set, and the rest
// of it follows the run as a varint. So the odd turn or teleport does not widen its whole column.
#pragma once

#include <cstdint>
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

  void varint(std::uint64_t number);
  void uint32(std::uint32_t number);
  void slots(std::span<const Slot> slots);

  /// A run of `number(0)` to `number(count - 1)`.
  template <class Number>
  void run(std::size_t count, Number number) {
    numbers_.resize(std::max(numbers_.size(), count));
    std::uint64_t any = 0;
    for (std::size_t index = 0; index < count; ++index) {
      any |= numbers_[index] = number(index);
    }
    pack(std::span(numbers_).first(count), any == 0);
  }

 private:
  std::uint8_t* room_for(std::size_t bytes);
  void pack(std::span<std::uint64_t> numbers, bool all_zero);

  std::vector<std::uint8_t> bytes_;
  std::size_t size_ = 0;
  std::vector<std::uint64_t> numbers_;
  std::vector<std::uint32_t> range_starts_;
};

/// Its calls throw ProtocolError if the bytes are wrong or run out.
class Unpacker {
 public:
  void start(Bytes bytes) { rest_ = bytes; }
  [[nodiscard]] Bytes rest() const { return rest_; }

  std::uint64_t varint();
  std::uint32_t uint32();
  /// The budget must have room for that many slots of a stream.
  void slots(Slots& slots, const MemoryBudget& budget);
  /// Valid until the next call.
  std::span<const std::uint64_t> run(std::size_t count);

 private:
  Bytes take(std::size_t count);

  Bytes rest_;
  std::vector<std::uint64_t> numbers_;
  std::vector<std::uint32_t> escapes_;
  std::vector<std::uint64_t> gaps_;
};

}  // namespace orrery::protocol
