// A game's types in TypeScript: an interface for each, and a constant of the same name that the
// client's `typed` functions take. A property may have any name, so fields keep theirs.
#include <array>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/case_folding.hpp"
#include "cli/schema_languages.hpp"

namespace orrery::server {
namespace {

std::string ts_property(const std::string& name) {
  if (is_ascii(name) && identifier_from(name) == name) {
    return name;
  }
  // Without the brackets it would set an object's prototype.
  return name == "__proto__" ? R"(["__proto__"])" : string_literal(name, Escapes::utf16);
}

/// The client reads an enum over bool as a bool.
bool is_ts_enum(const ValueModel& value) {
  return value.is_enum() && value.kind != FieldKind::boolean;
}

std::string ts_type(const ValueModel& value) {
  switch (value.kind) {
    case FieldKind::array: {
      const ValueModel& element = value.parts.front();
      return element.kind == FieldKind::entity ? "(bigint | null)[]" : ts_type(element) + "[]";
    }
    case FieldKind::boolean:
      return "boolean";
    case FieldKind::text:
      return "string";
    case FieldKind::entity:
      return "bigint | null";
    case FieldKind::int64:
    case FieldKind::uint64:
      return value.type.empty() ? "bigint" : value.type;
    default:
      return value.type.empty() ? "number" : value.type;
  }
}

std::string ts_scalar(const ValueModel& value) {
  if (value.kind == FieldKind::boolean) {
    return value.whole != 0 ? "true" : "false";
  }
  if (const std::size_t place = value.enumerator_for(value.whole);
      place < value.enumerators.size()) {
    return string_literal(value.enumerators[place].name, Escapes::utf16);
  }
  if (value.kind == FieldKind::text) {
    return string_literal(value.text, Escapes::utf16);
  }
  if (value.kind == FieldKind::entity) {
    return "null";
  }
  if (!value.is_float()) {
    // The client gives an enum's value as a number if one can hold it.
    constexpr std::int64_t unsafe = std::int64_t{1} << 53;
    const bool safe = value.whole < unsafe && value.whole > (value.is_unsigned() ? -1 : -unsafe);
    return value.decimal(value.whole) + (value.size == 8 && !(value.is_enum() && safe) ? "n" : "");
  }
  const std::string digits = value.float_digits();
  if (digits.ends_with("inf")) {
    return digits == "inf" ? "Infinity" : "-Infinity";
  }
  return digits == "nan" ? "NaN"
                         : digits.substr(0, digits.size() - (digits.ends_with(".0") ? 2 : 0));
}

std::string ts_literal(const ValueModel& value) {
  if (value.kind != FieldKind::array && value.kind != FieldKind::structure) {
    return ts_scalar(value);
  }
  const bool array = value.kind == FieldKind::array;
  std::vector<std::string> parts;
  parts.reserve(value.parts.size());
  for (const ValueModel& part : value.parts) {
    parts.push_back((array ? "" : ts_property(part.name) + ": ") + ts_literal(part));
  }
  if (array) {
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  return parts.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(parts, ", "));
}

std::string ts_interface(const ValueModel& value) {
  // An interface with no members would take any object.
  if (value.parts.empty()) {
    return fmt::format("export type {} = typed.NoFields;\n", value.type);
  }
  std::string text = fmt::format("export interface {} {{\n", value.type);
  for (const ValueModel& member : value.parts) {
    const std::string remark = member.remark();
    text += fmt::format("  {}: {};{}\n", ts_property(member.name), ts_type(member),
                        remark.empty() ? "" : " // " + remark);
  }
  return text + "}\n";
}

std::string ts_enum(const ValueModel& value) {
  std::vector<std::string> names;
  names.reserve(value.enumerators.size());
  for (const Enumerator& enumerator : value.enumerators) {
    names.push_back(string_literal(enumerator.name, Escapes::utf16));
  }
  return fmt::format(
      "export const {0} = [{1}] as const;\nexport type {0} = (typeof {0})[number] | {2};\n",
      value.type, fmt::join(names, ", "), value.size == 8 ? "number | bigint" : "number");
}

/// By their paths, less the indices.
void find_ts_enums(const ValueModel& value, const std::string& path,
                   std::map<std::string, std::string>& enums) {
  if (is_ts_enum(value)) {
    enums.emplace(path, value.type);
  }
  for (const ValueModel& part : value.parts) {
    find_ts_enums(part, path + (path.empty() || part.name.empty() ? "" : ".") + part.name, enums);
  }
}

std::string ts_constant(const GameType& type) {
  constexpr std::array use_names{"component", "join",           "input",
                                 "command",   "serviceCommand", "event"};
  const ValueModel& value = type.value;
  std::vector<std::string> uses;
  uses.reserve(type.uses.size());
  for (const TypeUse use : type.uses) {
    uses.push_back(fmt::format("\"{}\"", use_names.at(static_cast<std::size_t>(use))));
  }
  std::map<std::string, std::string> enums;
  find_ts_enums(value, "", enums);
  std::vector<std::string> entries;
  entries.reserve(enums.size());
  for (const auto& [path, name] : enums) {
    entries.push_back(fmt::format("{}: {}", ts_property(path), name));
  }
  const std::string defaults = ts_literal(value);
  return fmt::format(
      "export const {0}: typed.Type<{0}{1}, {2}> = {{\n  name: {3},\n  defaults: {4},\n{5}}};\n",
      value.type, type.buffer ? "[]" : "", fmt::join(uses, " | "),
      string_literal(value.name, Escapes::utf16), type.buffer ? '[' + defaults + ']' : defaults,
      entries.empty() ? "" : fmt::format("  enums: {{ {} }},\n", fmt::join(entries, ", ")));
}

}  // namespace

std::string typescript_source(const GameTypes& game) {
  std::string text = "import type { typed } from \"@orrery/client\";\n";
  for (const auto& [value, same_as] : game.nested) {
    if (value.kind == FieldKind::boolean) {
      continue;
    }
    if (value.is_enum()) {
      text += '\n' + ts_enum(value);
    } else {
      text += same_as.empty() ? '\n' + ts_interface(value)
                              : fmt::format("\nexport type {} = {};\n", value.type, same_as);
    }
  }
  for (const GameType& type : game.types) {
    text += fmt::format("\n/** {} */\n{}{}", type.summary(), ts_interface(type.value),
                        ts_constant(type));
  }
  return text;
}

}  // namespace orrery::server
