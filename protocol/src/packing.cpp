#include "packing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "limit.hpp"

namespace orrery::protocol {
namespace {

static_assert(std::endian::native == std::endian::little, "bits are moved a word at a time");

constexpr unsigned max_run_width = 32;

// The bits of number + 1, and at most 52. The baseline has no quick instruction that counts them,
// but the exponent of a double says the same.
unsigned bits_needed(std::uint64_t number) {
  const auto bounded = static_cast<std::int64_t>(std::min(number, std::uint64_t{1} << 51)) + 1;
  return static_cast<unsigned>(std::bit_cast<std::uint64_t>(static_cast<double>(bounded)) >> 52) -
         1022;
}

[[noreturn]] void refuse_short_block() {
  throw ProtocolError("a packed block or a datagram ends early");
}

// A long run is judged by a sample, which costs at worst a few bits.
unsigned cheapest_width(std::span<const std::uint64_t> numbers) {
  if (numbers.size() <= 2) {
    return 0;
  }
  const std::size_t stride = (numbers.size() / 32) + 1;
  std::array<std::uint8_t, 64> needing{};
  std::size_t sampled = 0;
  // One bit for each width that some number needs. No other can be the cheapest, but for 0.
  std::uint64_t widths = 0;
  for (std::size_t index = 0; index < numbers.size(); index += stride, ++sampled) {
    const unsigned bits = bits_needed(numbers[index]);
    ++needing[bits];
    widths |= std::uint64_t{1} << (bits - 1);
  }
  // The cost in bits, and below it the width.
  std::size_t best = SIZE_MAX;
  std::size_t escape_cost = 0;
  while (widths != 0) {
    const auto width = static_cast<unsigned>(std::bit_width(widths));
    widths ^= std::uint64_t{1} << (width - 1);
    best = std::min(
        best, width <= max_run_width ? (((sampled * width) + escape_cost) << 8) + width : best);
    escape_cost += std::size_t{needing[width]} * 8 * ((width + 6) / 7);
  }
  return static_cast<unsigned>(std::min(best, escape_cost << 8) & 0xff);
}

}  // namespace

void Packer::uint32(std::uint32_t number) {
  std::memcpy(room_for(sizeof number), &number, sizeof number);
  size_ += sizeof number;
}

void Packer::set_first_uint32(std::uint32_t number) {
  std::memcpy(bytes_.data(), &number, sizeof number);
}

void Packer::slots(std::span<const Slot> slots) {
  if (slots.empty()) {
    varint(0);
    return;
  }
  // When all of a stream moves, they are one range.
  if (slots.back() - slots.front() + std::size_t{1} == slots.size()) {
    varint(1);
    run(1, [&](std::size_t /*range*/) { return slots.front(); });
    run(1, [&](std::size_t /*range*/) { return slots.size() - 1; });
    return;
  }
  range_starts_.resize(std::max(range_starts_.size(), slots.size() + 1));
  std::size_t ranges = 0;
  for (std::uint32_t index = 0; index < slots.size(); ++index) {
    range_starts_[ranges] = index;
    ranges += index == 0 || slots[index] != slots[index - 1] + 1 ? 1U : 0U;
  }
  range_starts_[ranges] = static_cast<std::uint32_t>(slots.size());
  varint(ranges);
  run(ranges, [&](std::size_t range) {
    const std::size_t first = range_starts_[range];
    return slots[first] - (first == 0 ? 0 : slots[first - 1] + 1);
  });
  run(ranges,
      [&](std::size_t range) { return range_starts_[range + 1] - range_starts_[range] - 1; });
}

void Packer::pack(std::span<std::uint64_t> numbers) {
  const unsigned width = cheapest_width(numbers);
  varint(width + 1);
  std::uint8_t* out = room_for((numbers.size() * ((max_run_width / 8) + max_varint_bytes)) + 8);
  const std::uint64_t escape = (std::uint64_t{1} << width) - 1;
  std::uint64_t pending = 0;
  unsigned filled = 0;
  // What does not fit is gathered at the front, with no branch: the processor could not guess it.
  std::size_t escapes = 0;
  for (const std::uint64_t number : numbers) {
    pending |= std::min(number, escape) << filled;
    filled += width;
    numbers[escapes] = number - escape;
    escapes += number >= escape ? 1 : 0;
    std::memcpy(out, &pending, sizeof pending);
    out += filled / 8;
    pending >>= filled & ~7U;
    filled %= 8;
  }
  out += filled != 0 ? 1 : 0;
  for (const std::uint64_t remainder : numbers.first(escapes)) {
    out = put_varint(out, remainder);
  }
  size_ = static_cast<std::size_t>(out - bytes_.data());
}

const std::uint8_t* Unpacker::take(std::size_t count) {
  if (count > static_cast<std::size_t>(end_ - next_)) {
    refuse_short_block();
  }
  return std::exchange(next_, next_ + count);
}

const std::uint8_t* Unpacker::take_bits(std::size_t count, std::size_t width) {
  check_limit(width, max_run_width, "bits per number");
  const std::uint8_t* first = take(((count * width) + 7) / 8);
  if (count > escapes_.size()) {
    escapes_.resize(count);
  }
  if (static_cast<std::size_t>(end_ - next_) >= sizeof(std::uint64_t)) {
    return first;
  }
  const auto size = static_cast<std::size_t>(next_ - first);
  padded_.resize(std::max(padded_.size(), size + sizeof(std::uint64_t)));
  std::copy_n(first, size, padded_.data());
  return padded_.data();
}

std::uint64_t Unpacker::long_varint() {
  const std::uint8_t* next = next_;
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    if (next == end_) {
      refuse_short_block();
    }
    const std::uint64_t byte = *next++;
    number |= (byte & 0x7f) << shift;
    if (byte < 0x80) {
      next_ = next;
      return number;
    }
  }
  throw ProtocolError("a packed block or a datagram has a varint of more than ten bytes");
}

std::uint32_t Unpacker::uint32() {
  std::uint32_t number = 0;
  std::memcpy(&number, take(sizeof number), sizeof number);
  return number;
}

void Unpacker::read_ranges(std::uint64_t ranges, Slots& slots, const MemoryBudget& budget) {
  check_limit(ranges, max_slots, "slots");
  budget.require(ranges * 4 * sizeof(Word));
  if (2 * ranges > ranges_.size()) {
    ranges_.resize(2 * ranges);
  }
  const std::span gaps(ranges_.data(), ranges);
  const std::span extras(ranges_.data() + ranges, ranges);
  for (const std::span<std::uint32_t> numbers : {gaps, extras}) {
    run(ranges, [numbers](std::size_t index, std::uint64_t number) {
      numbers[index] = static_cast<std::uint32_t>(std::min<std::uint64_t>(number, max_slots));
    });
  }
  std::size_t count = ranges;
  std::size_t skipped = 0;
  for (std::size_t range = 0; range < ranges; ++range) {
    count += extras[range];
    skipped += gaps[range];
  }
  check_limit(count + skipped, max_slots, "slots");
  budget.require(count * 4 * sizeof(Word));
  // A loop for each range would end where the processor cannot guess. So this adds up the gaps.
  slots.assign(count, 0);
  for (std::size_t range = 0, first = 0; range < ranges; first += extras[range++] + 1) {
    slots[first] = gaps[range];
  }
  for (Slot next = 0; Slot & slot : slots) {
    slot += next;
    next = slot + 1;
  }
}

}  // namespace orrery::protocol
