// An aspect is a named bundle of an entity's components, with methods. It can stand wherever its
// members could, in a system's parameters, in a query, or in another aspect:
//
//   struct Mover {
//     Position& position;
//     const Velocity& velocity;
//     void step(float dt) const { position += velocity * dt; }
//   };
//   ORRERY_ASPECT(Mover, position, velocity);
#pragma once

#include <orrery/ecs/detail/declaration.hpp>

namespace orrery::detail {

template <class Aspect, class... Members>
struct AspectMembers {};

template <class T>
concept Aspect = requires { orrery_aspect(Of<T>{}); };

}  // namespace orrery::detail

#define ORRERY_DETAIL_MEMBER_TYPE(member) decltype(Self::member)

/// Declares a struct as an aspect. List every member in order, beside the struct and in its
/// namespace.
#define ORRERY_ASPECT(Type, ...)                                                              \
  [[maybe_unused]] constexpr auto orrery_aspect(::orrery::detail::Of<Type>) {                 \
    using Self = Type;                                                                        \
    return ::orrery::detail::AspectMembers<Self ORRERY_DETAIL_EACH(ORRERY_DETAIL_MEMBER_TYPE, \
                                                                   __VA_ARGS__)>{};           \
  }                                                                                           \
  static_assert(std::is_aggregate_v<Type>, #Type " must be a plain struct with no constructor")
