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
constexpr std::size_t max_varint_bytes = 10;

std::uint8_t* put_varint(std::uint8_t* out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) {
    *out++ = static_cast<std::uint8_t>(number | 0x80);
  }
  *out++ = static_cast<std::uint8_t>(number);
  return out;
}

// A long run is judged by a sample, which costs at worst a few bits.
unsigned cheapest_width(std::span<const std::uint64_t> numbers) {
  if (numbers.size() <= 2) {
    return 0;
  }
  const std::size_t stride = (numbers.size() / 32) + 1;
  std::array<std::uint8_t, 65> needing{};
  std::size_t sampled = 0;
  // One bit for each width that some number needs. No other can be the cheapest, but for 0.
  std::uint64_t widths = 0;
  for (std::size_t index = 0; index < numbers.size(); index += stride, ++sampled) {
    const auto bits = static_cast<unsigned>(std::bit_width(std::min(numbers[index], ~0UL - 1) + 1));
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

std::uint8_t* Packer::room_for(std::size_t bytes) {
  if (size_ + bytes > bytes_.size()) {
    bytes_.resize(size_ + bytes);
  }
  return bytes_.data() + size_;
}

void Packer::varint(std::uint64_t number) {
  const std::uint8_t* end = put_varint(room_for(max_varint_bytes), number);
  size_ = static_cast<std::size_t>(end - bytes_.data());
}

void Packer::uint32(std::uint32_t number) {
  std::memcpy(room_for(sizeof number), &number, sizeof number);
  size_ += sizeof number;
}

void Packer::slots(std::span<const Slot> slots) {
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

void Packer::pack(std::span<std::uint64_t> numbers, bool all_zero) {
  if (numbers.empty()) {
    return;
  }
  const unsigned width = all_zero ? 0 : cheapest_width(numbers);
  varint(all_zero ? 0 : width + 1);
  if (all_zero) {
    return;
  }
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
    if (filled >= 32) {
      std::memcpy(out, &pending, 4);
      out += 4;
      pending >>= 32;
      filled -= 32;
    }
  }
  std::memcpy(out, &pending, 4);
  out += (filled + 7) / 8;
  for (const std::uint64_t remainder : numbers.first(escapes)) {
    out = put_varint(out, remainder);
  }
  size_ = static_cast<std::size_t>(out - bytes_.data());
}

Bytes Unpacker::take(std::size_t count) {
  if (count > rest_.size()) {
    throw ProtocolError("a packed block ends early");
  }
  return std::exchange(rest_, rest_.subspan(count)).first(count);
}

std::uint64_t Unpacker::varint() {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = std::to_integer<std::uint64_t>(take(1).front());
    number |= (byte & 0x7f) << shift;
    if (byte < 0x80) {
      return number;
    }
  }
  throw ProtocolError("a packed block has a varint of more than ten bytes");
}

std::uint32_t Unpacker::uint32() {
  std::uint32_t number = 0;
  std::memcpy(&number, take(sizeof number).data(), sizeof number);
  return number;
}

void Unpacker::slots(Slots& slots, const MemoryBudget& budget) {
  slots.clear();
  const std::uint64_t ranges = varint();
  if (ranges == 0) {
    return;
  }
  check_limit(ranges, max_slots, "slots");
  budget.require(ranges * 4 * sizeof(Word));
  const std::span<const std::uint64_t> gaps = run(ranges);
  gaps_.assign(gaps.begin(), gaps.end());
  const std::span<const std::uint64_t> extras = run(ranges);
  std::uint64_t next = 0;
  for (std::size_t range = 0; range < ranges; ++range) {
    next += std::min(gaps_[range], max_slots);
    const std::uint64_t end = next + std::min(extras[range], max_slots) + 1;
    check_limit(end, max_slots, "slots");
    budget.require((slots.size() + end - next) * 4 * sizeof(Word));
    for (; next < end; ++next) {
      slots.push_back(static_cast<Slot>(next));
    }
  }
}

std::span<const std::uint64_t> Unpacker::run(std::size_t count) {
  if (count > numbers_.size()) {
    numbers_.resize(count);
    escapes_.resize(count);
  }
  const std::span<std::uint64_t> numbers = std::span(numbers_).first(count);
  const std::uint64_t header = count == 0 ? 0 : varint();
  if (header == 0) {
    std::ranges::fill(numbers, 0);
    return numbers;
  }
  const std::size_t width = header - 1;
  check_limit(width, max_run_width, "bits per number");
  const std::uint64_t escape = (std::uint64_t{1} << width) - 1;
  // Whole words are read, beyond the run's end where the block goes on.
  const Bytes readable = rest_;
  take(((count * width) + 7) / 8);
  std::size_t escapes = 0;
  for (std::size_t index = 0, bit = 0; index < count; ++index, bit += width) {
    const Bytes from = readable.subspan(bit / 8);
    std::uint64_t bits = 0;
    if (from.size() >= sizeof bits) {
      std::memcpy(&bits, from.data(), sizeof bits);
    } else {
      std::ranges::copy(from, reinterpret_cast<std::byte*>(&bits));
    }
    numbers[index] = (bits >> (bit % 8)) & escape;
    escapes_[escapes] = static_cast<std::uint32_t>(index);
    escapes += numbers[index] == escape ? 1U : 0U;
  }
  for (const std::uint32_t index : std::span(escapes_).first(escapes)) {
    numbers[index] += varint();
  }
  return numbers;
}

}  // namespace orrery::protocol
