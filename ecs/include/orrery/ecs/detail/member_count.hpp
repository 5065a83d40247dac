// Counts a struct's members by how many values a braced list for it may have.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace orrery::detail {

/// A built-in array takes one value for each element, and any other member one in all.
template <class Member>
inline constexpr std::size_t initialisers_for = 1;
template <class Element, std::size_t Size>
inline constexpr std::size_t initialisers_for<Element[Size]> =  // NOLINT(modernize-avoid-c-arrays)
    Size * initialisers_for<Element>;

// A member's constructor may take any type, and then fail to compile with one of these. So each has
// a conversion to every type, if only a deleted one, which no such constructor is better than.
template <std::size_t Index>
struct AnyMember {
  template <class T>
  operator T() &&;
};

template <class T, std::size_t Count>
constexpr bool has_more_members();

template <class Derived>
struct AnyBase {
  template <class T>
    requires(std::is_base_of_v<T, Derived> && !std::is_same_v<T, Derived>)
  operator T() &&;
  template <class T>
  operator T() && = delete;
};

template <class Derived, std::size_t Count>
struct BaseWithMoreMembers {
  template <class T>
    requires(std::is_base_of_v<T, Derived> && !std::is_same_v<T, Derived> &&
             has_more_members<T, Count>())
  operator T() &&;
  template <class T>
  operator T() && = delete;
};

template <class T, class... Values>
concept TakesValues = requires { T{Values{}...}; };

template <class T, std::size_t... Indices>
constexpr bool takes_one_more(std::index_sequence<Indices...> /*known*/) {
  return TakesValues<T, AnyMember<Indices>..., AnyMember<sizeof...(Indices)>>;
}

/// It is false where it cannot tell: for a struct with a constructor, one with both a base and
/// members of its own, or one with so many values that counting them would slow the compiler.
template <class T, std::size_t Count>
constexpr bool has_more_members() {
  if constexpr (!std::is_aggregate_v<T> || Count > 512) {
    return false;
  } else if constexpr (TakesValues<T, AnyBase<T>>) {
    return TakesValues<T, BaseWithMoreMembers<T, Count>>;
  } else {
    return takes_one_more<T>(std::make_index_sequence<Count>{});
  }
}

}  // namespace orrery::detail
