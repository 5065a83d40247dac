#include "base/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace orrery::server {
namespace {

constexpr std::size_t longest_compared = 64;
constexpr std::size_t most_listed = 12;

char fold_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  a = a.substr(0, longest_compared);
  b = b.substr(0, longest_compared);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (fold_case(letter) == fold_case(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string unknown_name(std::string_view what, std::string_view name,
                         std::span<const std::string_view> known) {
  std::string message = "unknown " + std::string(what) + " '" + std::string(name) + "'";
  if (known.empty()) {
    return message + " (there are none)";
  }
  const auto distance = [&](std::string_view other) { return edit_distance(name, other); };
  const std::string_view nearest = *std::ranges::min_element(known, {}, distance);
  if (2 * distance(nearest) <= name.size() || known.size() > most_listed) {
    return message + " (did you mean '" + std::string(nearest) + "'?)";
  }
  std::string_view joint = " (expected ";
  for (const std::string_view other : known) {
    message.append(std::exchange(joint, ", ")).append(other);
  }
  return message + ")";
}

}  // namespace orrery::server
