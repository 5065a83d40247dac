// JSON as the admin API reads and writes it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

namespace orrery::server {

using Json = nlohmann::ordered_json;

/// Nothing at all counts as {}. Throws Error unless it is an object, of a bounded depth and size.
Json parse_object(std::string_view text);

/// Bytes that are not UTF-8 are replaced.
std::string to_text(const Json& json);

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace orrery::server
