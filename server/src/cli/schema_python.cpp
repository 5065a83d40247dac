// A game's types in Python: dataclasses and enums, whose base classes are in `orrery.typed`.
#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/schema_languages.hpp"

namespace orrery::server {
namespace {

constexpr std::string_view python_keywords =
    "False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield";

class PythonWriter {
 public:
  explicit PythonWriter(const GameTypes& game) : game_(&game) {
    reserved_in_enums_.merge(name_set(python_keywords));
    reserved_in_classes_.merge(name_set(python_keywords));
    // A field would hide a type of its name from the fields after it.
    reserved_in_classes_.insert(game.identifiers.begin(), game.identifiers.end());
  }

  [[nodiscard]] std::string source() const {
    constexpr std::array marks{"typed.Component", "typed.Join",           "typed.Input",
                               "typed.Command",   "typed.ServiceCommand", "typed.Event"};
    std::string text = "from dataclasses import dataclass\n\nfrom orrery import typed\n";
    for (const auto& [value, same_as] : game_->nested) {
      if (value.kind == FieldKind::boolean) {
        continue;
      }
      if (!same_as.empty()) {
        text += fmt::format("\n\n{} = {}\n", value.type, same_as);
      } else {
        text += value.is_enum() ? declare_enum(value) : declare_class(value, "typed.Struct", "");
      }
    }
    for (const GameType& type : game_->types) {
      std::vector<std::string_view> bases;
      bases.reserve(type.uses.size());
      for (const TypeUse use : type.uses) {
        bases.emplace_back(type.buffer ? "typed.Buffer" : marks.at(static_cast<std::size_t>(use)));
      }
      text += declare_class(type.value, fmt::format("{}", fmt::join(bases, ", ")),
                            fmt::format("    \"\"\"{}\"\"\"\n\n    _name = {}\n", type.summary(),
                                        string_literal(type.value.name, Escapes::utf32)));
    }
    return text;
  }

 private:
  [[nodiscard]] std::vector<std::string> identifiers(const ValueModel& value) const {
    return distinct_identifiers(value.names(), identifier_from,
                                value.is_enum() ? reserved_in_enums_ : reserved_in_classes_);
  }

  /// The client reads an enum over bool as a bool.
  static std::string type_of(const ValueModel& value) {
    switch (value.kind) {
      case FieldKind::array:
        return fmt::format("list[{}]", type_of(value.parts.front()));
      case FieldKind::boolean:
        return "bool";
      case FieldKind::float32:
      case FieldKind::float64:
        return "float";
      case FieldKind::text:
        return "str";
      case FieldKind::entity:
        return "int | None";
      default:
        return value.type.empty() ? "int" : value.type;
    }
  }

  [[nodiscard]] std::string compound_literal(const ValueModel& value) const {
    const bool array = value.kind == FieldKind::array;
    if (!array && value.implied) {
      return value.type + "()";
    }
    const std::vector<std::string> names = identifiers(value);
    std::vector<std::string> parts;
    parts.reserve(value.parts.size());
    for (const ValueModel& part : value.parts) {
      parts.push_back((array ? "" : names[parts.size()] + '=') + literal(part));
    }
    return array ? fmt::format("[{}]", fmt::join(parts, ", "))
                 : fmt::format("{}({})", value.type, fmt::join(parts, ", "));
  }

  [[nodiscard]] std::string literal(const ValueModel& value) const {
    if (!value.parts.empty()) {
      return compound_literal(value);
    }
    if (value.kind == FieldKind::boolean) {
      return value.whole != 0 ? "True" : "False";
    }
    if (value.is_enum()) {
      const std::size_t place = value.enumerator_for(value.whole);
      return place < value.enumerators.size()
                 ? value.type + '.' + identifiers(value)[place]
                 : fmt::format("{}({})", value.type, value.decimal(value.whole));
    }
    if (value.is_float()) {
      const std::string digits = value.float_digits();
      return digits.find('n') == std::string::npos ? digits : fmt::format("float(\"{}\")", digits);
    }
    if (value.kind == FieldKind::text) {
      return string_literal(value.text, Escapes::utf32);
    }
    return value.kind == FieldKind::entity ? "None" : value.decimal(value.whole);
  }

  /// Of two names for one value, the client gives the first.
  [[nodiscard]] std::string declare_enum(const ValueModel& value) const {
    std::string text = fmt::format("\n\nclass {}(typed.Enum):\n", value.type);
    for (std::size_t place = 0; const std::string& name : identifiers(value)) {
      const std::size_t first = value.enumerator_for(value.enumerators[place++].value);
      text += fmt::format("    {} = {}\n", name,
                          string_literal(value.enumerators[first].name, Escapes::utf32));
    }
    return text;
  }

  [[nodiscard]] std::string declare_class(const ValueModel& value, std::string_view bases,
                                          std::string_view head) const {
    std::string text =
        fmt::format("\n\n@dataclass(kw_only=True)\nclass {}({}):\n{}", value.type, bases, head);
    for (std::size_t place = 0; const std::string& name : identifiers(value)) {
      const ValueModel& member = value.parts[place++];
      std::string initial = literal(member);
      if (name != member.name) {
        initial = fmt::format("typed.field(lambda: {}, {})", initial,
                              string_literal(member.name, Escapes::utf32));
      } else if (!member.parts.empty()) {
        initial = fmt::format("typed.field(lambda: {})", initial);
      }
      const std::string remark = member.remark();
      text += fmt::format("    {}: {} = {}{}\n", name, type_of(member), initial,
                          remark.empty() ? "" : "  # " + remark);
    }
    return text;
  }

  const GameTypes* game_;
  NameSet reserved_in_enums_ = name_set("mro name value");
  NameSet reserved_in_classes_ = name_set("bool float int list mro self str typed");
};

}  // namespace

std::string python_source(const GameTypes& game) { return PythonWriter(game).source(); }

}  // namespace orrery::server
