// Declaring components. One declaration, beside the struct and in its namespace, gives storage,
// scene files, hashing, dumps and replication:
//
//   struct Health { float points = 100; };
//   ORRERY_COMPONENT(Health, replicated, field(points, step(0.1), minimum(0)));
//
// These options come after the type, in any order:
//
// - `replicated`: clients receive the component. Otherwise it stays on the server.
// - `replicated_to_team`, `replicated_to_owner`: only some clients receive it. See orrery::Owner.
// - `shared`: entities with equal values share one copy, and are stored together.
// - `enableable`: it can be switched off and on without moving the entity.
// - `singleton`: at most one entity has it, and any system can take it as a parameter.
// - `cleanup`: it outlives the entity's destruction, until it is removed.
// - `buffer`, `buffer(n)`: an entity has any number of them, n (or 8) in its row and the rest on
//   the heap.
// - `chunk`: there is one value per chunk. It is a cache, and is not hashed, dumped or replicated.
// - `field(name, ...)`: one for each member, in order, with `step(x)`, `minimum(x)` and
//   `maximum(x)`.
#pragma once

#include <orrery/ecs/detail/declaration.hpp>

/// Declares a struct as a component. Write it beside the struct and in its namespace, with the
/// options that component.hpp lists.
#define ORRERY_COMPONENT(Type, ...)                                                               \
  ORRERY_STRUCT(Type, component __VA_OPT__(, ) __VA_ARGS__);                                      \
  ORRERY_DETAIL_ALLOW_COUNTER                                                                     \
  [[maybe_unused]] static const bool ORRERY_DETAIL_NUMBERED(orrery_site_, __COUNTER__) =          \
      ::orrery::detail::note_site<Type>(                                                          \
          ::orrery::detail::site_of(sizeof(Type), __LINE__, #__VA_ARGS__));                       \
  ORRERY_DETAIL_END_ALLOW                                                                         \
  static_assert(::orrery::detail::kinds_agree<Type>(), #Type                                      \
                " mixes kinds that cannot go together: a chunk component is nothing else, "       \
                "a shared one is not enableable, a singleton or a buffer, and each of the three " \
                "kinds shared, chunk and buffer needs a field")

/// Declares a struct for use as a field, a command or an event, as in
/// `ORRERY_STRUCT(Range, field(low), field(high))`. List each member once, in order.
#define ORRERY_STRUCT(Type, ...)                                                       \
  ORRERY_DETAIL_DECLARE(Type, declare, ORRERY_DETAIL_ITEM, __VA_ARGS__)                \
  static_assert(std::is_trivially_copyable_v<Type> && std::is_standard_layout_v<Type>, \
                #Type " must be plain data");                                          \
  static_assert(::orrery::detail::fields_cover<Type>(),                                \
                "declare each member of " #Type " once with field(), in the members' order")

/// Declares an enum for use as a field, as in `ORRERY_ENUM(Team, red, blue)`. Scenes and clients
/// then know its values by name.
#define ORRERY_ENUM(Type, ...)                                                  \
  ORRERY_DETAIL_DECLARE(Type, enumerate, ORRERY_DETAIL_ENUMERATOR, __VA_ARGS__) \
  static_assert(std::is_enum_v<Type>, #Type " must be an enum")

namespace orrery {

/// A type declared with ORRERY_COMPONENT.
template <class T>
concept Component = detail::Declared<T> && std::is_class_v<T> &&
                    detail::declaration_of<T>.has(detail::Flag::component);

/// The description of a component's name, kind and fields, which is available at compile time.
template <Component T>
inline constexpr ComponentType component_type = detail::describe_component<T>();

/// A component that is declared with `buffer`, so that an entity has any number of its values.
template <class T>
concept BufferComponent = Component<T> && component_type<T>.buffer;

/// Any component that is not a buffer.
template <class T>
concept ValueComponent = Component<T> && !BufferComponent<T>;

/// A component that is declared `enableable`, so that it has an enable bit on each entity.
template <class T>
concept EnableableComponent = Component<T> && component_type<T>.enableable;

/// A component that is declared `singleton`, so that at most one entity has it.
template <class T>
concept SingletonComponent = Component<T> && component_type<T>.singleton;

}  // namespace orrery
