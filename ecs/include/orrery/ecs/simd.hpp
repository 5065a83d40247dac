// The choice of vector code. Each system's loop is compiled once per instruction set, and one is
// picked at run time. All of them give the same bits.
#pragma once

#include <cstdint>
#include <string_view>

namespace orrery {

/// Which version of each system's loop a Schedule runs.
enum class Simd : std::uint8_t {
  /// The build's baseline instruction set.
  scalar,
  /// The widest instruction set that both the build and this processor have.
  best,
};

/// Returns what the choice means on this machine: "baseline" or "avx2".
std::string_view instruction_set(Simd simd);

}  // namespace orrery
