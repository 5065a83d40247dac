// The types that a game's clients use, in a form that is the same for every language. A declaration
// does not keep the names of its fields' types, so a nested struct or an enum is named after the
// field that has it: `Animal::mood` is an `AnimalMood`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <orrery/ecs/component_type.hpp>

#include "cli/schema_text.hpp"
#include "simulation/simulation.hpp"

namespace orrery::server {

/// A struct, an array or a single value, with its default.
struct ValueModel {
  /// As the game declares it. An array's element has none.
  std::string name{};
  FieldKind kind = FieldKind::structure;
  /// A struct's members, or an array's elements.
  std::vector<ValueModel> parts{};
  /// The identifier of a struct's or an enum's type.
  std::string type{};
  /// Its default is zero, or that of its struct's type, so it need not be written out.
  bool implied = true;

  // These are for a single value.
  /// Its name on the wire, such as "points[1].x".
  std::string path{};
  std::span<const Enumerator> enumerators{};
  std::size_t size = 0;
  std::int64_t whole = 0;
  double number = 0;
  std::string text{};

  [[nodiscard]] bool is_enum() const { return !enumerators.empty(); }
  [[nodiscard]] bool is_float() const;
  [[nodiscard]] bool is_unsigned() const;
  /// Those of its members, or of its enumerators.
  [[nodiscard]] std::vector<std::string_view> names() const;
  /// The position of the first enumerator that has the value, or their count if none has.
  [[nodiscard]] std::size_t enumerator_for(std::int64_t value) const;
  /// A value of its kind, in decimal.
  [[nodiscard]] std::string decimal(std::int64_t value) const;
  /// A float's default in the fewest digits, with a point or an exponent, or "nan", "inf" or
  /// "-inf".
  [[nodiscard]] std::string float_digits() const;
  /// What a comment should say of it that its type does not, or nothing.
  [[nodiscard]] std::string remark() const;
};

/// A struct or an enum that some field has.
struct NestedType {
  ValueModel value;
  /// An earlier type that is just the same, if there is one.
  std::string same_as{};
};

enum class TypeUse : std::uint8_t { component, join, input, command, service_command, event };

struct GameType {
  /// Its `name` is the one on the wire.
  ValueModel value;
  /// In their order. A struct that the game uses in several ways is one type.
  std::vector<TypeUse> uses{};
  bool buffer = false;
  bool singleton = false;
  bool enableable = false;

  [[nodiscard]] bool used_as(TypeUse use) const;
  /// A sentence on what it is for.
  [[nodiscard]] std::string summary() const;
};

struct GameTypes {
  /// Each comes after those that it has in it.
  std::vector<NestedType> nested;
  /// In the order of their identifiers.
  std::vector<GameType> types;
  /// The identifiers of both. They are in PascalCase, and no keyword of any language.
  NameSet identifiers;
};

/// All that the world's `Welcome` lists, but for the claims. Throws InputError for a type that
/// cannot be described.
GameTypes model_types(Simulation& simulation);

}  // namespace orrery::server
