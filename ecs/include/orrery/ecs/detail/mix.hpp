// Integer scramblers that are usable at compile time. Random numbers and state hashes are built
// on them, so a change here changes every simulation's results.
#pragma once

#include <cstdint>
#include <string_view>

namespace orrery::detail {

inline constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

/// The SplitMix64 finaliser: a bijection in which every input bit affects every output bit.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

constexpr std::uint64_t combine(std::uint64_t state, std::uint64_t value) {
  return mix(state ^ mix(value + golden_ratio));
}

constexpr std::uint64_t hash_name(std::string_view name) {
  std::uint64_t state = 0;
  for (const char letter : name) {
    state = combine(state, static_cast<unsigned char>(letter));
  }
  return state;
}

}  // namespace orrery::detail
