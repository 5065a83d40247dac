// A scene's TOML with its parameters resolved, and checked access to its values. Every mistake
// becomes an InputError that starts with the file, the line and the column.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <toml++/toml.h>

#include "scene/expression.hpp"
#include "scene/source.hpp"

namespace orrery::server {

using TableEntry = std::pair<const toml::key*, const toml::node*>;

/// "file:line:column".
std::string place_in(const std::string& origin, const toml::source_region& where);

/// Throws InputError, with the place.
toml::table parse_toml(const std::string& origin, const std::string& text);

/// The parser keeps a table in the order of its keys.
std::vector<TableEntry> in_file_order(const toml::table& table);

/// In these calls, `what` names the value for the error message.
class Document {
 public:
  /// Each override is the PARAM=VALUE of a --set flag.
  Document(const SceneSource& source, std::span<const std::string> overrides);
  /// For a sub-scene, whose overrides are a table of the scene that includes it.
  Document(const SceneSource& source, const Document& outer, const toml::table& overrides);

  [[nodiscard]] const toml::table& root() const { return root_; }

  /// Each parameter's name and its default, as "= 5" or as the formula, in the file's order.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> defaults() const;

  /// "file:line:column".
  [[nodiscard]] std::string place(const toml::source_region& where) const;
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
  explicit Document(const SceneSource& source);

  [[nodiscard]] const toml::table& declared_parameters() const;
  [[nodiscard]] std::vector<std::string_view> parameter_names() const;
  /// `choose` takes a parameter's name and its default, and gives its value.
  template <class Choose>
  void read_parameters(const Choose& choose);
  /// Nothing for a table, an array or a date.
  [[nodiscard]] std::optional<Value> value(const toml::node& node) const;

  std::string origin_;
  toml::table no_parameters_;
  toml::table root_;
  Parameters parameters_;
};

}  // namespace orrery::server
