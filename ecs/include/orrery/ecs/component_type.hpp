// What a declaration says about a component, as plain data. Storage, scenes, hashes, dumps and
// replication all work from this, so none of them has a list of fields of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include <orrery/ecs/detail/binding.hpp>

namespace orrery {

/// How a field is stored in memory.
enum class FieldKind : std::uint8_t {
  boolean,    ///< A `bool`.
  int8,       ///< A signed integer of 8 bits.
  uint8,      ///< An unsigned integer of 8 bits.
  int16,      ///< A signed integer of 16 bits.
  uint16,     ///< An unsigned integer of 16 bits.
  int32,      ///< A signed integer of 32 bits.
  uint32,     ///< An unsigned integer of 32 bits.
  int64,      ///< A signed integer of 64 bits.
  uint64,     ///< An unsigned integer of 64 bits.
  float32,    ///< A `float`.
  float64,    ///< A `double`.
  entity,     ///< An Entity.
  text,       ///< A FixedString or an AssetName.
  array,      ///< A fixed number of elements, of the type FieldType::element.
  structure,  ///< A struct, whose members are in FieldType::fields.
};

/// One named value of an enum that is declared with ORRERY_ENUM.
struct Enumerator {
  std::string_view name;   ///< The name that scenes and clients use.
  std::int64_t value = 0;  ///< The number that is stored.
};

struct Field;

namespace detail {
struct AssetKind;
}

/// The type of a field, or of an array's element.
struct FieldType {
  /// How the value is stored. An enum has the kind of its underlying type.
  FieldKind kind = FieldKind::structure;
  std::size_t size = 0;                     ///< The size of one value, in bytes.
  std::size_t alignment = 1;                ///< The alignment of a value, in bytes.
  std::span<const Field> fields;            ///< A struct's fields. It is empty for other kinds.
  std::span<const Enumerator> enumerators;  ///< An enum's values. It is empty for other types.
  /// The type of an array's elements. It is null for other kinds.
  const FieldType* element = nullptr;
  /// @private For Orrery's own use, and may change in any release. For a text that names an asset,
  /// it says what is made of that file.
  const detail::AssetKind* asset = nullptr;
  /// @private For Orrery's own use, and may change in any release. It is true if the struct has
  /// more members than fields.
  bool undeclared_member = false;

  ORRERY_DETAIL_BOUND_MEMBERS(kind, size, alignment, fields, enumerators, element)
};

/// One member of a declared struct, as `field(name, ...)` describes it.
struct Field {
  std::string_view name;            ///< The member's name, which files and clients also use.
  std::size_t offset = 0;           ///< The bytes from the start of the struct to the member.
  const FieldType* type = nullptr;  ///< The member's type.
  /// Clients get floating-point values as whole multiples of this; 0 sends them exactly.
  double step = 0;
  /// The least value that a scene or a client may give.
  double minimum = -std::numeric_limits<double>::infinity();
  /// The greatest value that a scene or a client may give.
  double maximum = std::numeric_limits<double>::infinity();
  /// If true, a player's command may name an entity here that the player does not own.
  bool any_entity = false;
};

/// A component's declaration as plain data. Get it from orrery::component_type.
struct ComponentType {
  /// The struct's name, which identifies the component in every file and on the wire.
  std::string_view name;
  /// A hash of `name`, for quick look-ups.
  std::uint64_t name_hash = 0;
  /// The size in bytes, which is 0 for a tag. For a buffer, it is the size of one element.
  std::size_t size = 0;
  std::size_t alignment = 1;            ///< The struct's alignment, in bytes.
  std::span<const Field> fields;        ///< The members, in their declared order.
  const void* default_value = nullptr;  ///< Points to a struct with the default values.
  bool shared = false;                  ///< Entities with equal values share one copy.
  bool replicated = false;              ///< Clients receive the component.
  bool to_team = false;                 ///< The component is replicated only to its entity's team.
  bool to_owner = false;                ///< The component is replicated only to its entity's owner.
  bool enableable = false;              ///< The component can be switched off and on.
  bool singleton = false;               ///< At most one entity has the component.
  bool cleanup = false;                 ///< The component outlives its entity's destruction.
  bool per_chunk = false;               ///< A whole chunk has one value of the component.
  bool buffer = false;                  ///< An entity has any number of values.
  /// How many of a buffer's elements fit in its row.
  std::uint32_t inline_capacity = 0;
  /// Points to a flag that is true if two source files declare different structs that the linker
  /// takes for this one.
  const bool* declared_twice = nullptr;
  /// @private For Orrery's own use, and may change in any release. It is true if the struct has
  /// more members than fields.
  bool undeclared_member = false;

  ORRERY_DETAIL_BOUND_MEMBERS(name, name_hash, size, alignment, fields, default_value, shared,
                              replicated, to_team, to_owner, enableable, singleton, cleanup,
                              per_chunk, buffer, inline_capacity, declared_twice)
};

}  // namespace orrery

ORRERY_DETAIL_BINDING(orrery::FieldType, 6);
ORRERY_DETAIL_BINDING(orrery::ComponentType, 17);
