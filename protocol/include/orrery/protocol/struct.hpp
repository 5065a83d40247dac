// A command, an input or an event by its names, which is how programs write and read them:
//
//   Struct command{"PlaceTarget", {{"x", 1.5}, {"z", -3}}};
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <orrery/protocol/schema.hpp>
#include <orrery/protocol/word.hpp>

namespace orrery::protocol {

/// The value of one field of a Struct. Any type of number works for any numeric field that can hold
/// it. An entity is its id, and an enum is its number or its name.
using Scalar = std::variant<bool, std::int64_t, std::uint64_t, double, std::string>;
/// Fields with their values. The names are as in the schema, such as "points[1].x".
using Fields = std::vector<std::pair<std::string, Scalar>>;

/// A command, an input or an event, whose fields go by name.
struct Struct {
  /// The name of the struct on the server.
  std::string name{};
  /// The fields that are set. A field that is left out has the server's default.
  Fields fields{};
  /// A command's extra bytes, for its handler's Data parameter.
  std::vector<std::byte> data{};

  /// Returns a numeric field, or nothing if the struct has no such field.
  [[nodiscard]] std::optional<double> number(std::string_view field) const;
  /// Returns an entity's id or an unsigned integer exactly, or nothing if the struct has no such
  /// field.
  [[nodiscard]] std::optional<std::uint64_t> id(std::string_view field) const;
  /// Returns a text field, or nothing if the struct has no such field.
  [[nodiscard]] std::optional<std::string> text(std::string_view field) const;

  /// Compares the names, the data, and the fields in their order.
  bool operator==(const Struct&) const = default;
};

/// What a struct is for. The values are those of the wire, and a newer server may send others.
enum class Use : std::uint8_t {
  join,             ///< The payload that a player joins with.
  input,            ///< A player's input for a tick.
  command,          ///< A command that players may send.
  service_command,  ///< A command that services may send.
  event,            ///< An event that the server sends.
  claims            ///< Values that the server takes from a player's token.
};

/// One struct that the server accepts or sends, as it describes it in Welcome::structs.
struct StructSchema {
  /// The name of the struct on the server.
  std::string name;
  /// What the struct is for.
  Use use = Use::command;
  /// The fields, which are sent exactly: none has a step.
  std::vector<FieldSchema> fields{};
  /// The default value of each field.
  std::vector<Word> defaults{};

  /// Compares all the members.
  bool operator==(const StructSchema&) const = default;
};

/// Returns the index of the first struct with this use and name, or nothing. An empty name matches
/// any.
std::optional<std::uint16_t> find_struct(std::span<const StructSchema> structs, Use use,
                                         std::string_view name = {});

}  // namespace orrery::protocol
