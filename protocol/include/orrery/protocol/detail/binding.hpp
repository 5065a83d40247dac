// Keeps a struct's structured bindings as they were released, after it has gained members.
// The ECS has the same two macros, and a file that includes both compiles only while they agree.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

/// Inside the struct, with the members that it was released with.
#define ORRERY_DETAIL_BOUND_MEMBERS(...)           \
  template <std::size_t Index>                     \
  [[nodiscard]] constexpr auto& get() {            \
    return std::get<Index>(std::tie(__VA_ARGS__)); \
  }                                                \
  template <std::size_t Index>                     \
  [[nodiscard]] constexpr auto& get() const {      \
    return std::get<Index>(std::tie(__VA_ARGS__)); \
  }

/// After it, outside any namespace, with the number of those.
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them.
#define ORRERY_DETAIL_BINDING(Struct, count)                                      \
  template <>                                                                     \
  struct std::tuple_size<Struct> : std::integral_constant<std::size_t, count> {}; \
  template <std::size_t Index>                                                    \
  struct std::tuple_element<Index, Struct>                                        \
      : std::remove_reference<decltype(std::declval<Struct&>().get<Index>())> {}
// NOLINTEND(bugprone-macro-parentheses)
