// The formulas that a scene may write in place of a value, such as "= max(10, sqrt(targets))".
// They have numbers, parameters, + - * /, parentheses, sqrt, min and max.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace orrery::server {

using Value = std::variant<bool, std::int64_t, double, std::string>;
using Parameters = std::map<std::string, Value, std::less<>>;

/// A formula that is only a parameter's name gives that parameter, of whatever type. Any other
/// gives a finite double. Throws InputError, whose message has no location yet.
Value evaluate(std::string_view formula, const Parameters& parameters);

/// The whole text as a finite number, whatever the locale.
std::optional<Value> parse_number(std::string_view text);

std::optional<double> as_number(const Value& value);

/// As a scene would write it.
std::string describe(const Value& value);

}  // namespace orrery::server
