#include "base/input_error.hpp"

namespace orrery::server {

void fail_at(const std::string& place, const std::string& problem) {
  constexpr std::size_t kept = 300;
  if (problem.size() <= 4 * kept) {
    throw InputError(place + ": " + problem);
  }
  const auto letter_start = [&](std::size_t at) {
    const std::size_t earliest = at - 3;
    while (at > earliest && (static_cast<unsigned char>(problem[at]) & 0xc0U) == 0x80) {
      --at;
    }
    return at;
  };
  throw InputError(place + ": " + problem.substr(0, letter_start(kept)) + " [...] " +
                   problem.substr(letter_start(problem.size() - kept)));
}

}  // namespace orrery::server
