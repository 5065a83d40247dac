// The kinds of value that flags take, each with its checks.
#pragma once

#include <algorithm>
#include <charconv>
#include <limits>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "base/input_error.hpp"
#include "players/token.hpp"

namespace orrery::server {

// CLI11 on its own would read "010" as octal, wrap "-1" round, and let "nan" through a range.
template <class Number>
Number read_number(const std::string& flag, const std::string& text, Number low, Number high) {
  Number number{};
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc{} || end != last || !(number >= low) || number > high) {
    throw InputError(fmt::format("{} {}: expected a {}number from {} to {}", flag, text,
                                 std::is_integral_v<Number> ? "whole " : "", low, high));
  }
  return number;
}

template <class Number>
CLI::Option* add_number(CLI::App& app, const std::string& flag, Number& target,
                        const std::string& help, std::type_identity_t<Number> low,
                        std::type_identity_t<Number> high = std::numeric_limits<Number>::max()) {
  const auto read = [&target, flag, low, high](const std::string& text) {
    target = read_number(flag, text, low, high);
  };
  return app.add_option_function<std::string>(flag, read, help)
      ->type_name("N")
      ->default_str(fmt::format("{}", target));
}

// An empty name is usually an unset shell variable, and must not pass for a flag left out.
inline std::string refuse_empty(const std::string& text) {
  return text.empty() ? "it is empty" : "";
}

inline CLI::Option* add_file(CLI::App& app, const std::string& flag, std::string& target,
                             const std::string& help) {
  return app.add_option(flag, target, help)->type_name("FILE")->check(refuse_empty);
}

inline CLI::Option* add_list(CLI::App& app, const std::string& flag,
                             std::vector<std::string>& target, const std::string& shape,
                             const std::string& help) {
  return app.add_option(flag, target, help + "; may be repeated")
      ->type_name(shape)
      ->allow_extra_args(false)
      ->take_all();
}

inline CLI::Option* add_role(CLI::App& app, const std::string& flag, Role& target,
                             const std::string& help, const std::vector<std::string>& allowed) {
  const auto read = [&target](const std::string& name) {
    target = static_cast<Role>(std::ranges::find(role_names, name) - role_names.begin());
  };
  return app.add_option_function<std::string>(flag, read, help)->check(CLI::IsMember(allowed));
}

}  // namespace orrery::server
