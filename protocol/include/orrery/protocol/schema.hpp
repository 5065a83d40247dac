// The components that a server replicates, as it describes them in its handshake. With this a
// client can read any simulation without having been built against it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::protocol {

inline constexpr std::size_t max_components = 4096;
inline constexpr std::size_t max_fields = 256;
inline constexpr std::size_t max_enumerators = 256;
inline constexpr std::size_t max_text_bytes = 256;

/// The values are those of the wire. Treat an unknown one as `signed_integer`.
enum class ValueKind : std::uint8_t {
  boolean,
  signed_integer,
  unsigned_integer,
  float32,
  float64,
  entity,
};

struct Enumerator {
  std::string name;
  std::int64_t value = 0;

  bool operator==(const Enumerator&) const = default;
};

struct FieldSchema {
  /// A nested field's name has dots, as in "colour.r".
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

}  // namespace orrery::protocol
