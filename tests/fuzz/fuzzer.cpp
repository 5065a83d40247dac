// libFuzzer's way in. FUZZ_TARGET names the target, whose seeds go into the folder FUZZ_SEEDS.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "target.hpp"

namespace {

const orrery::fuzz::Target& chosen() {
  static const orrery::fuzz::Target target = [] {
    const char* name = std::getenv("FUZZ_TARGET");
    for (const orrery::fuzz::Target& own : orrery::fuzz::all_targets()) {
      if (name != nullptr && own.name == name) {
        return own;
      }
    }
    throw std::invalid_argument("FUZZ_TARGET names no target");
  }();
  return target;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  if (const char* folder = std::getenv("FUZZ_SEEDS")) {
    for (int number = 0; const std::string& seed : chosen().seeds()) {
      std::ofstream(std::filesystem::path(folder) / ("seed-" + std::to_string(++number))) << seed;
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  chosen().accepts({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
