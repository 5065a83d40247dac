#include <orrery/ecs/simd.hpp>

namespace orrery {

std::string_view instruction_set([[maybe_unused]] Simd simd) {
#if defined(__x86_64__)
  if (simd == Simd::best && __builtin_cpu_supports("avx2")) {
    return "avx2";
  }
#endif
  return "baseline";
}

}  // namespace orrery
