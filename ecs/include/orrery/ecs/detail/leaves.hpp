// Reading a component's values from its bytes, for code that knows only its ComponentType.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include <orrery/ecs/component_type.hpp>
#include <orrery/ecs/entity.hpp>

namespace orrery::detail {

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

}  // namespace orrery::detail
