// What a declaration says about a component, as plain data. Storage, scenes, hashes, dumps and
// replication all work from this, so none of them has a list of fields of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <orrery/ecs/entity.hpp>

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

struct FieldType {
  /// An enum has the kind of its underlying type.
  FieldKind kind = FieldKind::structure;
  std::size_t size = 0;
  std::size_t alignment = 1;
  std::span<const Field> fields;
  std::span<const Enumerator> enumerators;
  /// What an array holds.
  const FieldType* element = nullptr;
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
};

/// A field that holds one value or one string, found by flattening structs and arrays.
struct Leaf {
  /// Field names joined by dots, with indices, as in "points[1].x".
  std::string path;
  /// From the start of the component.
  std::size_t offset = 0;
  const FieldType* type = nullptr;
  double step = 0;
  double minimum = -std::numeric_limits<double>::infinity();
  double maximum = std::numeric_limits<double>::infinity();
  bool any_entity = false;
};

/// In declaration order. A nested field keeps to its parent's range, and takes its parent's step if
/// it has none of its own.
std::vector<Leaf> leaves_of(const ComponentType& type);

/// Reads a value from bytes of any alignment.
template <class T>
T load(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Calls `visit` with a zero of the C++ type that `kind` names, which must be a number, a bool or
/// an entity.
template <class Visitor>
decltype(auto) visit_kind(FieldKind kind, const Visitor& visit) {
  // clang-format off
  switch (kind) {
    case FieldKind::boolean: return visit(bool{});
    case FieldKind::int8: return visit(std::int8_t{});
    case FieldKind::uint8: return visit(std::uint8_t{});
    case FieldKind::int16: return visit(std::int16_t{});
    case FieldKind::uint16: return visit(std::uint16_t{});
    case FieldKind::int32: return visit(std::int32_t{});
    case FieldKind::uint32: return visit(std::uint32_t{});
    case FieldKind::int64: return visit(std::int64_t{});
    case FieldKind::uint64: return visit(std::uint64_t{});
    case FieldKind::float32: return visit(float{});
    case FieldKind::float64: return visit(double{});
    default: return visit(Entity{});
  }
  // clang-format on
}

}  // namespace orrery
