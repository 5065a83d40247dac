#include "persistence/losses.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/input_error.hpp"

namespace orrery::server {

std::vector<std::string> Losses::settle() const {
  std::vector<std::string> dropped;
  std::string refused;
  for (const auto& [name, reason] : found_) {
    const auto covers = [&own = name](const std::string& allowed) {
      return own == allowed || own.starts_with(allowed + '.') || own.starts_with(allowed + '[');
    };
    if (std::ranges::any_of(allowed_, covers)) {
      dropped.push_back(fmt::format("dropped {}, which {}", name, reason));
    } else {
      refused += fmt::format("{}{} {}", refused.empty() ? "" : "; ", name, reason);
    }
  }
  if (!refused.empty()) {
    throw InputError("saved data would be lost: " + refused +
                     ". Add a migration, or give --drop NAME for each");
  }
  return dropped;
}

}  // namespace orrery::server
