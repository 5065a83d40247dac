// What a declaration says about a component, as plain data. Storage, scenes, hashes, dumps and
// replication all work from this, so none of them has a list of fields of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

namespace orrery {

enum class FieldKind : std::uint8_t {
  boolean,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64,
  entity,
  text,
  array,
  structure,
};

struct Enumerator {
  std::string_view name;
  std::int64_t value = 0;
};

struct Field;

namespace detail {
struct AssetKind;
}

struct FieldType {
  /// An enum has the kind of its underlying type.
  FieldKind kind = FieldKind::structure;
  std::size_t size = 0;
  std::size_t alignment = 1;
  std::span<const Field> fields;
  std::span<const Enumerator> enumerators;
  /// What an array holds.
  const FieldType* element = nullptr;
  /// For a text that names an asset: what is made of that file.
  const detail::AssetKind* asset = nullptr;
  /// The struct has more members than fields.
  bool undeclared_member = false;
};

struct Field {
  std::string_view name;
  std::size_t offset = 0;
  const FieldType* type = nullptr;
  /// Clients get floating-point values as whole multiples of this; 0 sends them exactly.
  double step = 0;
  /// The range of the values that a scene or a client may give.
  double minimum = -std::numeric_limits<double>::infinity();
  double maximum = std::numeric_limits<double>::infinity();
  /// A player may name an entity here that it does not own.
  bool any_entity = false;
};

struct ComponentType {
  /// The component's identity, in every file and on the wire.
  std::string_view name;
  std::uint64_t name_hash = 0;
  /// 0 for a tag. For a buffer, the size of one element.
  std::size_t size = 0;
  std::size_t alignment = 1;
  std::span<const Field> fields;
  const void* default_value = nullptr;
  bool shared = false;
  bool replicated = false;
  /// It is replicated, but only to its entity's team, or only to its owner.
  bool to_team = false;
  bool to_owner = false;
  bool enableable = false;
  bool singleton = false;
  bool cleanup = false;
  bool per_chunk = false;
  bool buffer = false;
  /// How many of a buffer's elements fit in its row.
  std::uint32_t inline_capacity = 0;
  /// True if two source files declare different structs that the linker takes for this one.
  const bool* declared_twice = nullptr;
  /// The struct has more members than fields.
  bool undeclared_member = false;
};

}  // namespace orrery
