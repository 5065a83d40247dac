#include "scene/document.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "base/spelling.hpp"
#include "scene/toml_precheck.hpp"

namespace orrery::server {
namespace {

std::optional<std::string_view> formula_of(const toml::node& node) {
  const auto* text = node.as_string();
  if (text == nullptr || !text->get().starts_with('=') || text->get().starts_with("==")) {
    return std::nullopt;
  }
  return std::string_view(text->get()).substr(1);
}

// An override is read as the same sort of thing as the default that it replaces.
Value parse_override(const std::string& name, const std::string& text, const Value& fallback) {
  if (std::holds_alternative<std::string>(fallback)) {
    return text;
  }
  const bool is_flag = std::holds_alternative<bool>(fallback);
  if (is_flag && (text == "true" || text == "false")) {
    return text == "true";
  }
  if (const auto number = parse_number(text); number && !is_flag) {
    return *number;
  }
  throw InputError("--set " + name + "=" + text + ": " + name + " must be " +
                   (is_flag ? "true or false" : "a finite number"));
}

}  // namespace

std::vector<TableEntry> in_file_order(const toml::table& table) {
  std::vector<TableEntry> entries;
  entries.reserve(table.size());
  for (const auto& [key, node] : table) {
    entries.emplace_back(&key, &node);
  }
  std::ranges::sort(entries, std::less{},
                    [](const TableEntry& entry) { return entry.first->source().begin; });
  return entries;
}

std::string place_in(const std::string& origin, const toml::source_region& where) {
  return origin + ":" + std::to_string(std::max(where.begin.line, 1U)) + ":" +
         std::to_string(std::max(where.begin.column, 1U));
}

toml::table parse_toml(const std::string& origin, const std::string& text) {
  precheck_toml({"", origin, text});
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    std::string problem(error.description());
    const auto is_ascii = [](char letter) { return static_cast<unsigned char>(letter) < 0x80; };
    if (problem.find("\\u00A0") != std::string::npos) {
      problem += " (a no-break space: type a plain one)";
    } else if (!std::ranges::all_of(problem, is_ascii) ||
               problem.find("saw '\\u") != std::string::npos) {
      problem += " (a name with letters beyond ASCII goes in quotes)";
    }
    fail_at(place_in(origin, error.source()), problem);
  }
}

Document::Document(const SceneSource& source)
    : origin_(source.origin), root_(parse_toml(source.origin, source.text)) {}

// In the file's order, because a default may be a formula of the parameters above it.
template <class Choose>
void Document::read_parameters(const Choose& choose) {
  for (const auto& [key, node] : in_file_order(declared_parameters())) {
    const std::string name(key->str());
    const std::optional<Value> fallback = value(*node);
    if (!fallback) {
      reject(*node, name, "a number, a boolean or a string");
    }
    if (const auto real = as_number(*fallback); real && !std::isfinite(*real)) {
      reject(*node, name, "a finite number");
    }
    parameters_[name] = choose(name, *fallback);
  }
}

Document::Document(const SceneSource& source, std::span<const std::string> overrides)
    : Document(source) {
  std::map<std::string, std::string> given;
  for (const std::string& assignment : overrides) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) {
      throw InputError("--set " + assignment + ": expected PARAM=VALUE");
    }
    const std::string name = assignment.substr(0, equals);
    if (!declared_parameters().contains(name)) {
      throw InputError("--set " + assignment + ": " +
                       unknown_name("parameter", name, parameter_names()));
    }
    given[name] = assignment.substr(equals + 1);
  }
  read_parameters([&](const std::string& name, const Value& fallback) {
    return given.contains(name) ? parse_override(name, given[name], fallback) : fallback;
  });
}

Document::Document(const SceneSource& source, const Document& outer, const toml::table& overrides)
    : Document(source) {
  for (const auto& [key, node] : overrides) {
    if (!declared_parameters().contains(key)) {
      outer.fail(key.source(), unknown_name("parameter", key.str(), parameter_names()));
    }
  }
  read_parameters([&](const std::string& name, const Value& fallback) -> Value {
    const toml::node* given = overrides.get(name);
    if (given == nullptr) {
      return fallback;
    }
    if (std::holds_alternative<bool>(fallback)) {
      return outer.boolean(*given, name);
    }
    if (std::holds_alternative<std::string>(fallback)) {
      return outer.text(*given, name);
    }
    // An integer stays one, because a double cannot hold them all.
    if (Value own = outer.value(*given).value_or(false);
        std::holds_alternative<std::int64_t>(own)) {
      return own;
    }
    const double most = std::numeric_limits<double>::max();
    return outer.number(*given, name, -most, most);
  });
}

const toml::table& Document::declared_parameters() const {
  const toml::node* section = root_.get("parameters");
  return section != nullptr ? table(*section, "parameters") : no_parameters_;
}

std::vector<std::string_view> Document::parameter_names() const {
  return names_of(declared_parameters(), [](const auto& entry) { return entry.first.str(); });
}

std::vector<std::pair<std::string, std::string>> Document::defaults() const {
  std::vector<std::pair<std::string, std::string>> result;
  for (const auto& [key, node] : in_file_order(declared_parameters())) {
    const auto formula = formula_of(*node);
    std::string text = formula ? "=" : "= ";
    text += formula ? std::string(*formula) : describe(value(*node).value_or(false));
    result.emplace_back(key->str(), std::move(text));
  }
  return result;
}

std::string Document::place(const toml::source_region& where) const {
  return place_in(origin_, where);
}

void Document::fail(const toml::source_region& where, const std::string& problem) const {
  fail_at(place(where), problem);
}

void Document::reject(const toml::node& node, std::string_view what,
                      const std::string& expectation) const {
  std::string actual = "a date or a time";
  if (const auto own = value(node)) {
    actual = describe(*own);
  } else if (node.is_table() || node.is_array()) {
    actual = node.is_table() ? "a table" : "an array";
  }
  if (const auto formula = formula_of(node)) {
    actual += " (from \"=" + std::string(*formula) + "\")";
  }
  fail(node.source(), std::string(what) + " must be " + expectation + ", not " + actual);
}

void Document::allow_only(const toml::table& table, std::string_view what,
                          std::span<const std::string_view> keys) const {
  for (const auto& [key, node] : table) {
    if (std::ranges::find(keys, key.str()) == keys.end()) {
      fail(key.source(), unknown_name(what, key.str(), keys));
    }
  }
}

const toml::node& Document::required(const toml::table& table, std::string_view what,
                                     std::string_view key) const {
  if (!table.contains(key)) {
    fail(table.source(), std::string(what) + " needs '" + std::string(key) + "'");
  }
  return *table.get(key);
}

const toml::table& Document::table(const toml::node& node, std::string_view what) const {
  if (!node.is_table()) {
    reject(node, what, "a table");
  }
  return *node.as_table();
}

const toml::array& Document::array(const toml::node& node, std::string_view what) const {
  if (!node.is_array()) {
    reject(node, what, "an array");
  }
  return *node.as_array();
}

std::optional<Value> Document::value(const toml::node& node) const {
  if (const auto formula = formula_of(node)) {
    try {
      return evaluate(*formula, parameters_);
    } catch (const InputError& error) {
      fail(node.source(), "in the formula \"=" + std::string(*formula) + "\": " + error.what());
    }
  }
  if (const auto* escaped = node.as_string();
      escaped != nullptr && escaped->get().starts_with('=')) {
    return escaped->get().substr(1);
  }
  return node.visit([](const auto& own) -> std::optional<Value> {
    using Node = decltype(own);
    if constexpr (toml::is_number<Node> || toml::is_boolean<Node> || toml::is_string<Node>) {
      return own.get();
    } else {
      return std::nullopt;
    }
  });
}

bool Document::boolean(const toml::node& node, std::string_view what) const {
  const std::optional<Value> own = value(node);
  if (!own || !std::holds_alternative<bool>(*own)) {
    reject(node, what, "true or false");
  }
  return std::get<bool>(*own);
}

std::string Document::text(const toml::node& node, std::string_view what) const {
  const std::optional<Value> own = value(node);
  if (!own || !std::holds_alternative<std::string>(*own)) {
    reject(node, what, "a string");
  }
  return std::get<std::string>(*own);
}

double Document::number(const toml::node& node, std::string_view what, double low,
                        double high) const {
  const std::optional<double> own = as_number(value(node).value_or(false));
  if (!own || !std::isfinite(*own)) {
    reject(node, what, "a finite number");
  }
  if (*own < low || *own > high) {
    reject(node, what, *own < low ? "at least " + describe(low) : "at most " + describe(high));
  }
  return *own;
}

std::int64_t Document::integer(const toml::node& node, std::string_view what, std::int64_t low,
                               std::int64_t high) const {
  Value own = value(node).value_or(false);
  if (const auto* real = std::get_if<double>(&own);
      real != nullptr && *real == std::trunc(*real) && std::abs(*real) <= 0x1p53) {
    own = static_cast<std::int64_t>(*real);
  }
  const auto* whole = std::get_if<std::int64_t>(&own);
  if (whole == nullptr || *whole < low || *whole > high) {
    reject(node, what,
           "a whole number from " + std::to_string(low) + " to " + std::to_string(high));
  }
  return *whole;
}

}  // namespace orrery::server
