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

/// Any number does for any numeric field that can hold it. An entity is its id, and an enum is its
/// number or its name.
using Scalar = std::variant<bool, std::int64_t, std::uint64_t, double, std::string>;
/// Names are as in the schema: "points[1].x".
using Fields = std::vector<std::pair<std::string, Scalar>>;

struct Struct {
  std::string name{};
  /// A field that is left out has its default.
  Fields fields{};
  std::vector<std::byte> data{};

  // These give nothing if it has no such field of that kind.
  [[nodiscard]] std::optional<double> number(std::string_view field) const;
  [[nodiscard]] std::optional<std::uint64_t> id(std::string_view field) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view field) const;

  bool operator==(const Struct&) const = default;
};

/// The values are those of the wire. A newer server may send others.
enum class Use : std::uint8_t { join, input, command, service_command, event, claims };

struct StructSchema {
  std::string name;
  Use use = Use::command;
  /// None has a step.
  std::vector<FieldSchema> fields{};
  /// One for each field.
  std::vector<Word> defaults{};

  bool operator==(const StructSchema&) const = default;
};

/// The first that has this use and this name, or any name if it is empty.
std::optional<std::uint16_t> find_struct(std::span<const StructSchema> structs, Use use,
                                         std::string_view name = {});

}  // namespace orrery::protocol
