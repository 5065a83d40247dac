// The message for a name that does not exist, with the nearest one that does.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::server {

/// For example: unknown prefab 'herro' (did you mean 'hero'?)
std::string unknown_name(std::string_view what, std::string_view name,
                         std::span<const std::string_view> known);

template <class Range, class Name>
std::vector<std::string_view> names_of(const Range& items, Name name) {
  std::vector<std::string_view> names;
  names.reserve(std::size(items));
  for (const auto& item : items) {
    names.emplace_back(std::invoke(name, item));
  }
  return names;
}

}  // namespace orrery::server
