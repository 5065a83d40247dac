// A scene's TOML with its parameters resolved, and checked access to its values. Every mistake
// becomes an InputError that starts with the file, the line and the column.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include <toml++/toml.h>

#include "scene/expression.hpp"
#include "scene/source.hpp"

namespace orrery::server {

/// In these calls, `what` names the value for the error message.
class Document {
 public:
  /// Each override is the PARAM=VALUE of a --set flag.
  Document(const SceneSource& source, std::span<const std::string> overrides);

  [[nodiscard]] const toml::table& root() const { return root_; }

  [[noreturn]] void fail(const toml::source_region& where, const std::string& problem) const;
  /// Says that the node must be `expectation`, and what it is instead.
  [[noreturn]] void reject(const toml::node& node, std::string_view what,
                           const std::string& expectation) const;

  void allow_only(const toml::table& table, std::string_view what,
                  std::span<const std::string_view> keys) const;
  [[nodiscard]] const toml::node& required(const toml::table& table, std::string_view what,
                                           std::string_view key) const;

  [[nodiscard]] const toml::table& table(const toml::node& node, std::string_view what) const;
  [[nodiscard]] const toml::array& array(const toml::node& node, std::string_view what) const;

  // These also take a formula.
  [[nodiscard]] bool boolean(const toml::node& node, std::string_view what) const;
  [[nodiscard]] std::string text(const toml::node& node, std::string_view what) const;
  [[nodiscard]] double number(const toml::node& node, std::string_view what, double low,
                              double high) const;
  [[nodiscard]] std::int64_t integer(const toml::node& node, std::string_view what,
                                     std::int64_t low, std::int64_t high) const;

 private:
  void read_parameters(std::span<const std::string> overrides);
  /// Nothing for a table, an array or a date.
  [[nodiscard]] std::optional<Value> value(const toml::node& node) const;

  std::string origin_;
  toml::table root_;
  Parameters parameters_;
};

}  // namespace orrery::server
