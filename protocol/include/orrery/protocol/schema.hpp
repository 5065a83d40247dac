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

/// The most components that a schema can have.
inline constexpr std::size_t max_components = 4096;
/// The most fields that a component or a struct can have.
inline constexpr std::size_t max_fields = 256;
/// The most named values that an enum field can have.
inline constexpr std::size_t max_enumerators = 256;
/// The most components, fields and enumerators that a schema can have, all together.
inline constexpr std::size_t max_schema_entries = 65'536;
/// The most bytes in a name on the wire. Free text is cut to this length.
inline constexpr std::size_t max_text_bytes = 256;

/// What a field's Word stands for. The values are those of the wire. Treat an unknown one as
/// `signed_integer`.
enum class ValueKind : std::uint8_t {
  /// A truth value, as 0 or 1.
  boolean,
  /// An integer or an enum that may be negative.
  signed_integer,
  /// An integer or an enum whose word is read as unsigned.
  unsigned_integer,
  /// A `float`. Convert its word with to_number().
  float32,
  /// A `double`. Convert its word with to_number().
  float64,
  /// An entity's id, or 0 for no entity.
  entity,
  /// Eight bytes of UTF-8, the first in the lowest bits. A string is a run of such fields that have
  /// one name, and ends at its first zero byte.
  text,
};

/// Who gets a component. Components that fewer clients may see than see their entity travel in
/// streams of their own.
enum class Part : std::uint8_t {
  main,  ///< Every client that sees the entity.
  team,  ///< The entity's teams and its owner.
  owner  ///< Only the entity's owner.
};
/// The number of values of Part.
inline constexpr std::size_t part_count = 3;

/// One named value of an enum field.
struct Enumerator {
  std::string name;        ///< The name in the server's ORRERY_ENUM.
  std::int64_t value = 0;  ///< The word that stands for it.

  /// Compares the names and the values.
  bool operator==(const Enumerator&) const = default;
};

/// One field of a component or a struct, which is one Word on the wire.
struct FieldSchema {
  /// The field's name. A nested field's name has dots, and an array's elements have indices, as in
  /// "points[1].x".
  std::string name;
  /// What the field's word stands for.
  ValueKind kind = ValueKind::signed_integer;
  /// A floating-point field is sent in multiples of this, or exactly if it is 0.
  double step = 0;
  /// An enum's named values. It is empty for any other field.
  std::vector<Enumerator> enumerators{};

  /// Returns the name of an enum's value. It is empty if this is not an enum, or the value has no
  /// name.
  [[nodiscard]] std::string_view name_of(std::int64_t value) const;
  /// Compares all the members.
  bool operator==(const FieldSchema&) const = default;
};

/// One replicated component, as the server describes it.
struct ComponentSchema {
  /// The name of the component's struct on the server.
  std::string name;
  /// The fields, with nested structs and arrays flattened. A tag has none.
  std::vector<FieldSchema> fields;
  /// If true, an entity has any number of elements, and `fields` describes one.
  bool buffer = false;
  /// If true, the component can be switched off, and keeps its value then.
  bool enableable = false;
  /// If true, at most one entity has the component.
  bool singleton = false;
  /// If true, the component's four fields are a unit quaternion, and share one step.
  bool rotation = false;
  /// Which clients get the component.
  Part part = Part::main;

  /// Compares all the members.
  bool operator==(const ComponentSchema&) const = default;
};

/// All the components that a server replicates. A component's number is its index in this list.
using Schema = std::vector<ComponentSchema>;

/// The numbers of a field, as find_field() gives them.
struct FieldIndex {
  std::size_t component = 0;  ///< The index in the Schema.
  std::size_t field = 0;      ///< The index in ComponentSchema::fields.
};

/// Returns a component's index in the schema, or nothing if the server lacks it.
std::optional<std::size_t> find_component(const Schema& schema, std::string_view name);
/// Returns the numbers of a component's field, or nothing if the server lacks either.
std::optional<FieldIndex> find_field(const Schema& schema, std::string_view component,
                                     std::string_view field);

/// Returns the index just past the value that starts at `first`. A string takes several fields, and
/// any other value takes one.
std::size_t end_of_value(std::span<const FieldSchema> fields, std::size_t first);

}  // namespace orrery::protocol
