// The components that a server replicates, as it describes them in its handshake. With this a
// client can read any simulation without having been built against it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::protocol {

inline constexpr std::size_t max_components = 4096;
inline constexpr std::size_t max_fields = 256;
inline constexpr std::size_t max_enumerators = 256;
/// Components, fields and enumerators, all together.
inline constexpr std::size_t max_schema_entries = 65'536;
inline constexpr std::size_t max_text_bytes = 256;

/// The values are those of the wire. Treat an unknown one as `signed_integer`.
enum class ValueKind : std::uint8_t {
  boolean,
  signed_integer,
  unsigned_integer,
  float32,
  float64,
  entity,
  /// Eight bytes of UTF-8, the first in the lowest bits. A string is a run of such fields that have
  /// one name, and ends at its first zero byte.
  text,
};

/// Components that fewer clients may see than see their entity travel in streams of their own.
enum class Part : std::uint8_t { main, team, owner };
inline constexpr std::size_t part_count = 3;

struct Enumerator {
  std::string name;
  std::int64_t value = 0;

  bool operator==(const Enumerator&) const = default;
};

struct FieldSchema {
  /// A nested field's name has dots, and an array's elements have indices: "points[1].x".
  std::string name;
  ValueKind kind = ValueKind::signed_integer;
  /// A floating-point field is sent in multiples of this, or exactly if it is 0.
  double step = 0;
  std::vector<Enumerator> enumerators{};

  /// Empty unless this is an enum that has a name for the value.
  [[nodiscard]] std::string_view name_of(std::int64_t value) const;
  bool operator==(const FieldSchema&) const = default;
};

struct ComponentSchema {
  std::string name;
  std::vector<FieldSchema> fields;
  /// An entity has any number of values, and the fields are those of one.
  bool buffer = false;
  /// It can be switched off, and keeps its value then.
  bool enableable = false;
  /// At most one entity has it.
  bool singleton = false;
  /// Its four fields are a unit quaternion, with one step.
  bool rotation = false;
  Part part = Part::main;

  bool operator==(const ComponentSchema&) const = default;
};

/// Blocks name a component by its position in this list.
using Schema = std::vector<ComponentSchema>;

struct FieldIndex {
  std::size_t component = 0;
  std::size_t field = 0;
};

std::optional<std::size_t> find_component(const Schema& schema, std::string_view name);
std::optional<FieldIndex> find_field(const Schema& schema, std::string_view component,
                                     std::string_view field);

/// Where the string that starts at this field ends. Any other value is one field.
std::size_t end_of_value(std::span<const FieldSchema> fields, std::size_t first);

}  // namespace orrery::protocol
