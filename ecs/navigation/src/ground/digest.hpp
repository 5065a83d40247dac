// A 64-bit digest of values that have no padding. Saved worlds and bakes hold these.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>

#include <orrery/ecs/detail/mix.hpp>

namespace orrery::navigation::detail {

inline std::uint64_t digest_bytes(std::uint64_t state, std::span<const std::byte> bytes) {
  for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof state) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[offset], std::min(sizeof word, bytes.size() - offset));
    state = orrery::detail::mix(state + word + orrery::detail::golden_ratio);
  }
  return state;
}

template <class... Values>
std::uint64_t digest(const Values&... values) {
  std::uint64_t state = 0;
  ((state = digest_bytes(state, std::as_bytes(std::span(&values, 1)))), ...);
  return state;
}

}  // namespace orrery::navigation::detail
