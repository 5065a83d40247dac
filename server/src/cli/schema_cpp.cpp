// A game's types in C++: plain structs, and for each a Description that <orrery/client/typed.hpp>
// reads and writes it by.
#include <array>
#include <limits>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/input_error.hpp"
#include "cli/schema_languages.hpp"

namespace orrery::server {
namespace {

/// The keywords, and then the macros of the C library, of g++ and of <windows.h> that a game might
/// well take for a name.
constexpr std::string_view reserved_in_cpp =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue decltype default delete do double dynamic_cast else enum explicit export "
    "extern false float for friend goto if inline int long mutable namespace new noexcept not "
    "not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires "
    "return short signed sizeof static static_assert static_cast struct switch template this "
    "thread_local throw true try typedef typeid typename typeof union unsigned using virtual void "
    "volatile wchar_t while xor xor_eq "
    "DELETE DOMAIN EOF ERROR FALSE IN INFINITY NAN NULL OUT TRUE errno far interface linux near "
    "small stderr stdin stdout unix";

class CppWriter {
 public:
  CppWriter(const GameTypes& game, std::string scope) : game_(&game), scope_(std::move(scope)) {
    // A member would hide a type of its name from the members after it.
    reserved_.insert(game.identifiers.begin(), game.identifiers.end());
  }

  [[nodiscard]] std::string source() const {
    std::string types;
    std::string descriptions;
    for (const auto& [value, same_as] : game_->nested) {
      if (!same_as.empty()) {
        types += fmt::format("using {} = {};\n\n", value.type, same_as);
      } else if (value.is_enum()) {
        types += declare_enum(value);
        descriptions += describe_enum(value);
      } else {
        types += declare_struct(value);
      }
    }
    for (const GameType& type : game_->types) {
      types += fmt::format("/// {}\n{}", type.summary(), declare_struct(type.value));
      descriptions += describe(type);
    }
    return fmt::format(R"(#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>

#include <orrery/client/typed.hpp>

namespace {0} {{

{1}}}  // namespace {0}

namespace orrery::client::typed {{

{2}}}  // namespace orrery::client::typed
)",
                       scope_, types, descriptions);
  }

 private:
  [[nodiscard]] std::vector<std::string> identifiers(const ValueModel& value) const {
    return distinct_identifiers(value.names(), identifier_from, reserved_);
  }

  static std::string built_in(const ValueModel& value) {
    switch (value.kind) {
      case FieldKind::boolean:
        return "bool";
      case FieldKind::float32:
        return "float";
      case FieldKind::float64:
        return "double";
      case FieldKind::text:
        return "std::string";
      default:
        return fmt::format("std::{}int{}_t", value.is_unsigned() ? "u" : "", 8 * value.size);
    }
  }

  static std::string type_of(const ValueModel& value) {
    if (value.kind == FieldKind::array) {
      return fmt::format("std::array<{}, {}>", type_of(value.parts.front()), value.parts.size());
    }
    return value.type.empty() ? built_in(value) : value.type;
  }

  static std::string whole_literal(const ValueModel& value, std::int64_t whole) {
    if (value.kind == FieldKind::boolean) {
      return whole != 0 ? "true" : "false";
    }
    if (value.is_unsigned()) {
      return value.decimal(whole) + (whole < 0 ? "U" : "");
    }
    return whole == std::numeric_limits<std::int64_t>::min() ? "INT64_MIN" : value.decimal(whole);
  }

  static std::string float_literal(const ValueModel& value) {
    const std::string digits = value.float_digits();
    if (digits == "nan" || digits.ends_with("inf")) {
      return fmt::format("{}std::numeric_limits<{}>::{}()", digits == "-inf" ? "-" : "",
                         built_in(value), digits == "nan" ? "quiet_NaN" : "infinity");
    }
    return digits + (value.kind == FieldKind::float32 ? "F" : "");
  }

  [[nodiscard]] std::string literal(const ValueModel& value) const {
    if (!value.parts.empty()) {
      std::vector<std::string> parts;
      parts.reserve(value.parts.size());
      for (const ValueModel& part : value.parts) {
        parts.push_back(literal(part));
      }
      const std::string list = fmt::format("{{{}}}", fmt::join(parts, ", "));
      return value.kind == FieldKind::array ? '{' + list + '}' : list;
    }
    if (value.is_enum()) {
      const std::size_t place = value.enumerator_for(value.whole);
      return place < value.enumerators.size()
                 ? value.type + "::" + identifiers(value)[place]
                 : fmt::format("{}{{{}}}", value.type, whole_literal(value, value.whole));
    }
    if (value.kind == FieldKind::text) {
      return string_literal(value.text, Escapes::utf8);
    }
    return value.is_float() ? float_literal(value) : whole_literal(value, value.whole);
  }

  [[nodiscard]] std::string declare_enum(const ValueModel& value) const {
    std::string text = fmt::format("enum class {} : {} {{\n", value.type, built_in(value));
    for (std::size_t place = 0; const std::string& name : identifiers(value)) {
      text +=
          fmt::format("  {} = {},\n", name, whole_literal(value, value.enumerators[place++].value));
    }
    return text + "};\n\n";
  }

  [[nodiscard]] std::string declare_struct(const ValueModel& value) const {
    std::string text = fmt::format("struct {} {{\n", value.type);
    for (std::size_t place = 0; const std::string& name : identifiers(value)) {
      const ValueModel& member = value.parts[place++];
      const std::string remark = member.remark();
      text += fmt::format("  {} {}{};{}\n", type_of(member), name,
                          member.implied ? "{}" : " = " + literal(member),
                          remark.empty() ? "" : "  // " + remark);
    }
    return text + fmt::format("  bool operator==(const {}&) const = default;\n}};\n\n", value.type);
  }

  [[nodiscard]] std::string describe_enum(const ValueModel& value) const {
    std::string text = fmt::format(
        "template <>\nstruct Description<::{0}::{1}> {{\n"
        "  static constexpr std::array<Named<::{0}::{1}>, {2}> names{{{{\n",
        scope_, value.type, value.enumerators.size());
    for (std::size_t place = 0; const std::string& name : identifiers(value)) {
      text += fmt::format("      {{{}, ::{}::{}::{}}},\n",
                          string_literal(value.enumerators[place++].name, Escapes::utf8), scope_,
                          value.type, name);
    }
    return text + "  }};\n};\n\n";
  }

  [[nodiscard]] std::string visits(const ValueModel& value, const std::string& access) const {
    if (value.parts.empty()) {
      return fmt::format("    field({}, {});\n", string_literal(value.path, Escapes::utf8), access);
    }
    const std::vector<std::string> names = identifiers(value);
    std::string text;
    for (std::size_t place = 0; place < value.parts.size(); ++place) {
      text += visits(value.parts[place], value.kind == FieldKind::array
                                             ? fmt::format("{}[{}]", access, place)
                                             : fmt::format("{}.{}", access, names[place]));
    }
    return text;
  }

  [[nodiscard]] std::string describe(const GameType& type) const {
    constexpr std::array marks{"AsComponent", "AsJoin",           "AsInput",
                               "AsCommand",   "AsServiceCommand", "AsEvent"};
    std::vector<std::string_view> bases;
    bases.reserve(type.uses.size());
    for (const TypeUse use : type.uses) {
      bases.emplace_back(type.buffer ? "AsBuffer" : marks.at(static_cast<std::size_t>(use)));
    }
    const ValueModel& value = type.value;
    return fmt::format(
        "template <>\nstruct Description<::{}::{}> : {} {{\n"
        "  static constexpr std::string_view name = {};\n  static void visit({}}}\n}};\n\n",
        scope_, value.type, fmt::join(bases, ", "), string_literal(value.name, Escapes::utf8),
        value.parts.empty()
            ? "auto&, const auto&) {"
            : "auto& value, const auto& field) {\n" + visits(value, "value") + "  ");
  }

  const GameTypes* game_;
  std::string scope_;
  NameSet reserved_ = name_set(reserved_in_cpp);
};

}  // namespace

std::string cpp_source(const GameTypes& game, const std::vector<std::string>& scope) {
  const NameSet reserved = name_set(reserved_in_cpp);
  for (const std::string& part : scope) {
    if (reserved.contains(part) || part == "std" || scope.front() == "orrery") {
      throw InputError(
          fmt::format("--namespace: {} is taken in C++, so choose another name", part));
    }
  }
  return CppWriter(game, fmt::format("{}", fmt::join(scope, "::"))).source();
}

}  // namespace orrery::server
