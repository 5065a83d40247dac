// A quick 64-bit digest of values that have no padding. Saved states hold these, so a change here
// wakes every body of a saved world.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include <orrery/ecs/detail/mix.hpp>

namespace orrery::physics::detail {

class Fingerprint {
 public:
  template <class... Values>
  Fingerprint& add(const Values&... values) {
    (add_one(values), ...);
    return *this;
  }

  /// It is never 0.
  [[nodiscard]] std::uint64_t value() const { return orrery::detail::mix(state_) | 1U; }

 private:
  template <class T>
  void add_one(const T& value) {
    for (std::size_t offset = 0; offset < sizeof(T); offset += sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      std::memcpy(&word, reinterpret_cast<const char*>(&value) + offset,
                  sizeof(T) - offset < sizeof word ? sizeof(T) - offset : sizeof word);
      state_ = std::rotl((state_ ^ word) * orrery::detail::golden_ratio, 29);
    }
  }

  std::uint64_t state_ = 1;
};

}  // namespace orrery::physics::detail
