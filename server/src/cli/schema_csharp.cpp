// A game's types in C#: structs that implement the interfaces of Orrery.Typed. They hold no managed
// array, so reading and sending them makes no garbage. The code keeps to C# 7.0, for Mono's mcs.
//
// A game's identifiers are in PascalCase, so the lower-case names here cannot clash with them.
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/input_error.hpp"
#include "cli/schema_languages.hpp"

namespace orrery::server {
namespace {

constexpr std::string_view csharp_keywords =
    "abstract as base bool break byte case catch char checked class const continue decimal default "
    "delegate do double else enum event explicit extern false finally fixed float for foreach goto "
    "if implicit in int interface internal is lock long namespace new null object operator out "
    "override params private protected public readonly ref return sbyte sealed short sizeof "
    "stackalloc static string struct switch this throw true try typeof uint ulong unchecked unsafe "
    "ushort using virtual void volatile while";

constexpr std::string_view members_of_every_struct =
    "Default Equals Finalize GetHashCode GetType MemberwiseClone ReferenceEquals ToString";

class CSharpWriter {
 public:
  explicit CSharpWriter(const GameTypes& game) : game_(&game) {
    // A field would hide an enum of its name where the code names one of that enum's values.
    for (const NestedType& nested : game.nested) {
      if (nested.value.is_enum()) {
        reserved_.insert(nested.value.type);
      }
    }
  }

  [[nodiscard]] std::string source() const {
    std::string text;
    std::set<std::size_t> lengths;
    for (const NestedType& nested : game_->nested) {
      const ValueModel& value = nested.value;
      text += value.is_enum()
                  ? declare_enum(value)
                  : fmt::format("public struct {} {{\n{}}}\n\n", value.type, declare_fields(value));
    }
    for (const GameType& type : game_->types) {
      text += declare(type);
      find_lengths(type.value, lengths);
    }
    for (const std::size_t length : lengths) {
      text += declare_array(length);
    }
    return text;
  }

 private:
  /// A single value, and the expression for it inside its struct.
  struct Leaf {
    const ValueModel* value;
    std::string access;
  };

  [[nodiscard]] std::vector<std::string> identifiers(const ValueModel& value) const {
    NameSet reserved = value.is_enum() ? NameSet{} : reserved_;
    reserved.insert(value.type);
    return distinct_identifiers(value.names(), pascal_case, std::move(reserved));
  }

  static std::string built_in(const ValueModel& value) {
    static const std::map<FieldKind, std::string_view> names{
        {FieldKind::boolean, "bool"},  {FieldKind::int8, "sbyte"},    {FieldKind::uint8, "byte"},
        {FieldKind::int16, "short"},   {FieldKind::uint16, "ushort"}, {FieldKind::int32, "int"},
        {FieldKind::uint32, "uint"},   {FieldKind::int64, "long"},    {FieldKind::uint64, "ulong"},
        {FieldKind::float32, "float"}, {FieldKind::entity, "ulong"},  {FieldKind::text, "string"},
        {FieldKind::float64, "double"}};
    const bool enum_of_bool = value.is_enum() && value.kind == FieldKind::boolean;
    return std::string(names.at(enum_of_bool ? FieldKind::uint8 : value.kind));
  }

  static std::string type_of(const ValueModel& value) {
    if (value.kind == FieldKind::array) {
      return fmt::format("Array{}<{}>", value.parts.size(), type_of(value.parts.front()));
    }
    return value.type.empty() ? built_in(value) : value.type;
  }

  static std::string float_literal(const ValueModel& value) {
    const std::string digits = value.float_digits();
    if (digits == "nan") {
      return built_in(value) + ".NaN";
    }
    if (digits.ends_with("inf")) {
      return built_in(value) + (digits == "inf" ? ".PositiveInfinity" : ".NegativeInfinity");
    }
    return digits + (value.kind == FieldKind::float32 ? "f" : "");
  }

  [[nodiscard]] std::string literal(const ValueModel& value) const {
    if (value.is_enum()) {
      const std::size_t place = value.enumerator_for(value.whole);
      return place < value.enumerators.size()
                 ? value.type + '.' + identifiers(value)[place]
                 : fmt::format("({})({})", value.type, value.decimal(value.whole));
    }
    if (value.kind == FieldKind::text) {
      return string_literal(value.text, Escapes::utf16);
    }
    if (value.kind == FieldKind::boolean) {
      return value.whole != 0 ? "true" : "false";
    }
    return value.is_float() ? float_literal(value) : value.decimal(value.whole);
  }

  void find_leaves(const ValueModel& value, const std::string& prefix,
                   std::vector<Leaf>& leaves) const {
    const std::vector<std::string> names = identifiers(value);
    for (std::size_t place = 0; place < value.parts.size(); ++place) {
      const ValueModel& part = value.parts[place];
      const std::string access =
          prefix + (value.kind == FieldKind::array ? fmt::format("Item{}", place) : names[place]);
      if (part.parts.empty()) {
        leaves.push_back({&part, access});
      } else {
        find_leaves(part, access + '.', leaves);
      }
    }
  }

  static void find_lengths(const ValueModel& value, std::set<std::size_t>& lengths) {
    if (value.kind == FieldKind::array) {
      lengths.insert(value.parts.size());
    }
    for (const ValueModel& part : value.parts) {
      find_lengths(part, lengths);
    }
  }

  static std::string declare_array(std::size_t length) {
    std::string fields;
    std::string getters;
    std::string setters;
    for (std::size_t index = 0; index < length; ++index) {
      fields += fmt::format("  public T Item{};\n", index);
      getters += fmt::format("        case {0}: return Item{0};\n", index);
      setters += fmt::format("        case {0}: Item{0} = value; break;\n", index);
    }
    return fmt::format(
        R"(/// <summary>An array that is held in place, so it makes no garbage.</summary>
public struct Array{0}<T> {{
{1}  public int Length => {0};

  public T this[int index] {{
    get {{
      switch (index) {{
{2}        default: throw new global::System.IndexOutOfRangeException();
      }}
    }}
    set {{
      switch (index) {{
{3}        default: throw new global::System.IndexOutOfRangeException();
      }}
    }}
  }}
}}

)",
        length, fields, getters, setters);
  }

  [[nodiscard]] std::string declare_enum(const ValueModel& value) const {
    std::string text = fmt::format("public enum {} : {} {{\n", value.type, built_in(value));
    for (std::size_t place = 0; const std::string& name : identifiers(value)) {
      text += fmt::format("  {} = {},\n", name, value.decimal(value.enumerators[place++].value));
    }
    return text + "}\n\n";
  }

  [[nodiscard]] std::string declare_fields(const ValueModel& value) const {
    std::string text;
    for (std::size_t place = 0; const std::string& name : identifiers(value)) {
      const ValueModel& member = value.parts[place++];
      const std::string remark = member.remark();
      text += fmt::format("  public {} {};{}\n", type_of(member), name,
                          remark.empty() ? "" : "  // " + remark);
    }
    return text;
  }

  [[nodiscard]] std::string declare_default(const ValueModel& value,
                                            const std::vector<Leaf>& leaves) const {
    std::string settings;
    for (const auto& [leaf, access] : leaves) {
      if (!leaf->implied || leaf->kind == FieldKind::text) {
        settings += fmt::format("      value.{} = {};\n", access, literal(*leaf));
      }
    }
    if (settings.empty()) {
      return fmt::format("  public static {0} Default => default({0});\n", value.type);
    }
    return fmt::format(
        "  public static {0} Default {{\n    get {{\n      {0} value = default({0});\n"
        "{1}      return value;\n    }}\n  }}\n",
        value.type, settings);
  }

  static std::string declare_names(const ValueModel& value, const std::vector<Leaf>& leaves) {
    std::vector<std::string> layout{string_literal(value.name, Escapes::utf16)};
    std::map<std::string, const ValueModel*> enums;
    for (const Leaf& leaf : leaves) {
      layout.push_back(string_literal(leaf.value->path, Escapes::utf16));
      if (leaf.value->is_enum()) {
        enums.emplace(leaf.value->type, leaf.value);
      }
    }
    std::string text = fmt::format(
        "  static readonly typed.Layout layout = new typed.Layout({});\n", fmt::join(layout, ", "));
    for (const auto& [type, model] : enums) {
      std::vector<std::string> names;
      std::vector<std::int64_t> values;
      for (const Enumerator& enumerator : model->enumerators) {
        names.push_back(string_literal(enumerator.name, Escapes::utf16));
        values.push_back(enumerator.value);
      }
      text += fmt::format(
          "  static readonly typed.EnumNames namesOf{} =\n"
          "      new typed.EnumNames(new[] {{ {} }}, new long[] {{ {} }});\n",
          type, fmt::join(names, ", "), fmt::join(values, ", "));
    }
    return text + "  typed.Layout typed.IStruct.Layout => layout;\n";
  }

  /// The method of FieldReader and FieldWriter, and its first arguments.
  static std::string call_for(const ValueModel& value, std::size_t field) {
    if (value.is_enum()) {
      return fmt::format("Enum({}, namesOf{}", field, value.type);
    }
    std::string_view method = value.is_unsigned() ? "Unsigned" : "Signed";
    method = value.is_float() ? "Number" : method;
    method = value.kind == FieldKind::boolean ? "Bool" : method;
    method = value.kind == FieldKind::text ? "Text" : method;
    return fmt::format("{}({}", method, field);
  }

  [[nodiscard]] std::string declare_read(const std::vector<Leaf>& leaves) const {
    std::string text = "  void typed.IReadable.Read(typed.FieldReader from) {\n";
    for (std::size_t field = 0; const auto& [value, access] : leaves) {
      const bool narrows = value->is_enum() || (value->size < 8 && value->kind != FieldKind::text &&
                                                value->kind != FieldKind::boolean);
      const std::string absent = value->is_enum() ? std::to_string(value->whole) : literal(*value);
      text += fmt::format("    {} = {}from.{}{});\n", access,
                          narrows ? '(' + type_of(*value) + ')' : "", call_for(*value, field++),
                          value->implied ? "" : ", " + absent);
    }
    return text + "  }\n";
  }

  /// A field that has its default is left out, so that the server need not have it.
  [[nodiscard]] std::string declare_write(const std::vector<Leaf>& leaves) const {
    std::string text = "  void typed.IWritable.Write(typed.FieldWriter to) {\n";
    for (std::size_t field = 0; const auto& [value, access] : leaves) {
      text += fmt::format("    if ({0} != {1}) to.{2}, {3}{0});\n", access, literal(*value),
                          call_for(*value, field++), value->is_enum() ? "(long)" : "");
    }
    return text + "  }\n";
  }

  [[nodiscard]] std::string declare(const GameType& type) const {
    constexpr std::array interfaces{"typed.IComponent", "typed.IJoin",    "typed.IInput",
                                    "typed.ICommand",   "typed.ICommand", "typed.IEvent"};
    std::set<std::string_view> bases;
    bool read = false;
    bool written = false;
    for (const TypeUse use : type.uses) {
      bases.emplace(interfaces.at(static_cast<std::size_t>(use)));
      (use == TypeUse::component || use == TypeUse::event ? read : written) = true;
    }
    std::vector<Leaf> leaves;
    find_leaves(type.value, "", leaves);
    return fmt::format("/// <summary>{}</summary>\npublic struct {} : {} {{\n{}{}\n{}{}{}}}\n\n",
                       type.summary(), type.value.type, fmt::join(bases, ", "),
                       declare_fields(type.value), declare_default(type.value, leaves),
                       declare_names(type.value, leaves), read ? declare_read(leaves) : "",
                       written ? declare_write(leaves) : "");
  }

  const GameTypes* game_;
  NameSet reserved_ = name_set(members_of_every_struct);
};

}  // namespace

std::string csharp_source(const GameTypes& game, const std::vector<std::string>& scope) {
  const NameSet keywords = name_set(csharp_keywords);
  for (const std::string& part : scope) {
    if (keywords.contains(part) || scope.front() == "Orrery" || scope.front() == "System") {
      throw InputError(fmt::format("--namespace: {} is taken in C#, so choose another name", part));
    }
  }
  return fmt::format(
      "// <auto-generated/>\n\nnamespace {} {{\n\nusing typed = global::Orrery.Typed;\n\n{}}}\n",
      fmt::join(scope, "."), CSharpWriter(game).source());
}

}  // namespace orrery::server
