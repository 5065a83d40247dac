// Lets a world that older code saved be opened. Fields are matched by name, new ones take their
// defaults and numbers may widen, all without help. For any other change, declare the struct as it
// was, under its old name, and convert it:
//
//   namespace v1 {
//   struct Health { float hp; };
//   ORRERY_STRUCT(Health, field(hp));
//   }
//   Health from_v1(const v1::Health& old) { return {.points = old.hp * 100}; }
//   ... migrate<from_v1>(module);
//
// The result may have another name, and may be the old struct of a migration that is added later.
#pragma once

#include <cstring>

#include <orrery/ecs/module.hpp>

namespace orrery {
namespace detail {

struct Migration {
  const ComponentType* from;
  const ComponentType* to;
  void (*convert)(const std::byte* from, std::byte* to);
};

template <auto Convert, class New, class Old>
constexpr Migration migration_of(New (* /*signature*/)(const Old&)) {
  static_assert(Declared<Old> && Declared<New>,
                "a migration takes and returns structs that are declared with ORRERY_STRUCT or "
                "ORRERY_COMPONENT");
  return {&authored_type<Old>, &authored_type<New>, [](const std::byte* from, std::byte* to) {
            const New value = Convert(load<Old>(from));
            std::memcpy(to, &value, sizeof value);
          }};
}

template <auto Convert>
inline constexpr Migration migration = migration_of<Convert>(+Convert);

}  // namespace detail

/// Adds a function that converts an old struct to a new one as a save is loaded. It applies to the
/// saved component that has the old struct's name and fields.
template <auto Convert>
void migrate(Module& module) {
  module.contents().attach(detail::migration<Convert>);
}

}  // namespace orrery
