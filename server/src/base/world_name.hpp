// The names of added worlds. An admin or a game chooses a plain one. The server names a match after
// its queue, as in "duel.3f9a1c2b7d04", so the name alone says that it is one, also after a crash.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace orrery::server {

inline constexpr std::size_t match_name_digits = 12;
/// It stands for the queue in the name of a match that a system has opened.
inline constexpr std::string_view instance_prefix = "instance";

/// It is safe in a path, a URL and a label.
inline bool is_world_name(std::string_view name) {
  const auto allowed = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '-' || letter == '_';
  };
  return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, allowed);
}

/// Empty if it is no match's name.
inline std::string_view queue_of(std::string_view name) {
  const std::string_view queue = name.substr(0, name.find('.'));
  const bool fits =
      is_world_name(queue) && name.size() == queue.size() + 1 + match_name_digits &&
      name.find_first_not_of("0123456789abcdef", queue.size() + 1) == std::string_view::npos;
  return fits ? queue : std::string_view();
}

inline bool is_match_name(std::string_view name) { return !queue_of(name).empty(); }

/// Takes at least enough hexadecimal digits.
inline std::string match_name(std::string_view queue, std::string_view digits) {
  return std::string(queue).append(".").append(digits.substr(0, match_name_digits));
}

}  // namespace orrery::server
