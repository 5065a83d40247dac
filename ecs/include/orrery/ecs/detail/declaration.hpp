// The machinery behind the macros of component.hpp. Each macro defines one function,
// orrery_declaration(Of<T>), which argument-dependent lookup finds in T's own namespace.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <iosfwd>
#include <type_traits>

#include <orrery/ecs/component_type.hpp>
#include <orrery/ecs/detail/member_count.hpp>
#include <orrery/ecs/detail/mix.hpp>
#include <orrery/ecs/entity.hpp>
#include <orrery/ecs/fixed_string.hpp>

namespace orrery::detail {

template <class T>
struct Of {};

enum class Flag : std::uint8_t {
  component,
  shared,
  replicated,
  to_team,
  to_owner,
  enableable,
  singleton,
  cleanup,
  chunk,
  buffer,
};

/// The call operator lets a declaration say either `buffer` or `buffer(32)`.
struct InlineCapacity {
  std::uint32_t elements = 8;
  constexpr InlineCapacity operator()(std::uint32_t count) const { return {count}; }
};

struct DeclaredField : Field {
  std::size_t initialisers = 1;
};

template <std::size_t FieldCount>
struct Declaration {
  std::string_view name;
  std::array<Field, FieldCount> fields{};
  std::size_t filled = 0;
  /// How many values a braced list needs to set all the fields.
  std::size_t initialisers = 0;
  unsigned flags = 0;
  std::uint32_t inline_capacity = 0;

  constexpr void add(const DeclaredField& field) {
    fields[filled++] = static_cast<const Field&>(field);
    initialisers += field.initialisers;
  }
  constexpr void add(Flag flag) { flags |= 1U << static_cast<unsigned>(flag); }
  constexpr void add(InlineCapacity capacity) {
    add(Flag::buffer);
    inline_capacity = capacity.elements;
  }
  [[nodiscard]] constexpr bool has(Flag flag) const {
    return (flags >> static_cast<unsigned>(flag) & 1U) != 0;
  }
};

template <class... Items>
constexpr auto declare(std::string_view name, const Items&... items) {
  Declaration<(std::size_t{std::is_same_v<Items, DeclaredField>} + ... + 0)> declaration{name};
  (declaration.add(items), ...);
  return declaration;
}

template <class... Enumerators>
constexpr auto enumerate(std::string_view /*name*/, const Enumerators&... enumerators) {
  return std::array{enumerators...};
}

template <class T>
concept Declared = requires { orrery_declaration(Of<T>{}); };

template <Declared T>
inline constexpr auto declaration_of = orrery_declaration(Of<T>{});

template <class T>
inline constexpr T default_value_of{};

/// False if the struct has a gap too wide to be padding, which means an undeclared member.
template <class T>
constexpr bool fields_cover() {
  const auto& fields = declaration_of<T>.fields;
  if (fields.empty()) {
    return std::is_empty_v<T>;
  }
  std::size_t end = 0;
  for (const Field& field : fields) {
    if (field.offset < end || field.offset - end >= field.type->alignment) {
      return false;
    }
    end = field.offset + field.type->size;
  }
  return sizeof(T) - end < alignof(T);
}

/// True if a member hides in what `fields_cover` takes for padding.
template <class T>
constexpr bool has_undeclared_member() {
  constexpr std::size_t declared_bytes = [] {
    std::size_t bytes = 0;
    for (const Field& field : declaration_of<T>.fields) {
      bytes += field.type->size;
    }
    return bytes;
  }();
  if constexpr (std::is_empty_v<T> || declared_bytes == sizeof(T)) {
    return false;
  } else {
    return has_more_members<T, declaration_of<T>.initialisers>();
  }
}

template <class T>
constexpr bool kinds_agree() {
  const auto has = [](auto... flags) { return (declaration_of<T>.has(flags) || ...); };
  if (std::is_empty_v<T> && has(Flag::shared, Flag::chunk, Flag::buffer)) {
    return false;
  }
  const bool own_value = has(Flag::enableable, Flag::singleton, Flag::buffer);
  if (has(Flag::chunk)) {
    return !own_value &&
           !has(Flag::shared, Flag::cleanup, Flag::replicated, Flag::to_team, Flag::to_owner);
  }
  return !own_value || !has(Flag::shared);
}

/// What a built-in array or a std::array holds, and void for any other type.
template <class T>
struct ElementOf : std::conditional<std::is_array_v<T>, std::remove_extent_t<T>, void> {};
template <class T, std::size_t Size>
struct ElementOf<std::array<T, Size>> : std::type_identity<T> {};

template <class T>
inline constexpr bool is_fixed_string = false;
template <std::size_t Capacity>
inline constexpr bool is_fixed_string<FixedString<Capacity>> = true;

template <class T>
inline constexpr const AssetKind* asset_named_by = nullptr;

template <class T>
constexpr FieldKind kind_of() {
  if constexpr (std::is_enum_v<T>) {
    return kind_of<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return FieldKind::boolean;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<FieldKind>(static_cast<int>(FieldKind::int8) +
                                  (2 * std::countr_zero(sizeof(T))) + std::is_unsigned_v<T>);
  } else if constexpr (std::is_same_v<T, float>) {
    return FieldKind::float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return FieldKind::float64;
  } else if constexpr (std::is_same_v<T, Entity>) {
    return FieldKind::entity;
  } else if constexpr (is_fixed_string<T>) {
    return FieldKind::text;
  } else if constexpr (!std::is_void_v<typename ElementOf<T>::type>) {
    return FieldKind::array;
  } else {
    return FieldKind::structure;
  }
}

template <class T>
constexpr FieldType describe_field_type();

template <class T>
inline constexpr FieldType field_type_of = describe_field_type<T>();

template <class T>
constexpr FieldType describe_field_type() {
  FieldType type{kind_of<T>(), sizeof(T), alignof(T), {}, {}};
  if constexpr (kind_of<T>() == FieldKind::text) {
    type.asset = asset_named_by<T>;
  } else if constexpr (kind_of<T>() == FieldKind::array) {
    type.element = &field_type_of<typename ElementOf<T>::type>;
  } else if constexpr (std::is_enum_v<T> || kind_of<T>() == FieldKind::structure) {
    static_assert(Declared<T>,
                  "a field is a number, a bool, an Entity, a FixedString, an array, or a type "
                  "declared with ORRERY_ENUM or ORRERY_STRUCT");
    if constexpr (std::is_enum_v<T>) {
      type.enumerators = declaration_of<T>;
    } else {
      type.fields = declaration_of<T>.fields;
      type.undeclared_member = has_undeclared_member<T>();
    }
  }
  return type;
}

struct FieldOption {
  double Field::* setting;
  double value;

  constexpr void apply(Field& field) const { field.*setting = value; }
};

struct AnyEntity {
  static constexpr void apply(Field& field) { field.any_entity = true; }
};
[[maybe_unused]] inline constexpr AnyEntity any_entity{};

constexpr FieldOption step(double size) { return {&Field::step, size}; }
constexpr FieldOption minimum(double least) { return {&Field::minimum, least}; }
constexpr FieldOption maximum(double most) { return {&Field::maximum, most}; }

template <class T, class... Options>
constexpr DeclaredField make_field(std::string_view name, std::size_t offset, Options... options) {
  DeclaredField field{{name, offset, &field_type_of<T>}, initialisers_for<T>};
  (options.apply(field), ...);
  return field;
}

template <class T>
inline std::uint64_t first_site = 0;
template <class T>
inline bool declared_twice = false;

/// Each source file that sees a declaration calls this as the program starts. Two structs of one
/// name in one namespace share these variables, as they do everything else, but differ in their
/// sites.
template <class T>
bool note_site(std::uint64_t site) noexcept {
  declared_twice<T> |= first_site<T> != 0 && first_site<T> != site;
  first_site<T> = site;
  return true;
}

consteval std::uint64_t site_of(std::size_t size, unsigned line, std::string_view items) {
  return combine(combine(hash_name(items), size), line);
}

template <class T>
constexpr ComponentType describe_component() {
  const auto& declaration = declaration_of<T>;
  return {.name = declaration.name,
          .name_hash = hash_name(declaration.name),
          .size = std::is_empty_v<T> ? 0 : sizeof(T),
          .alignment = alignof(T),
          .fields = declaration.fields,
          .default_value = &default_value_of<T>,
          .shared = declaration.has(Flag::shared),
          .replicated = declaration.has(Flag::replicated) || declaration.has(Flag::to_team) ||
                        declaration.has(Flag::to_owner),
          .to_team = declaration.has(Flag::to_team),
          .to_owner = declaration.has(Flag::to_owner),
          .enableable = declaration.has(Flag::enableable),
          .singleton = declaration.has(Flag::singleton),
          .cleanup = declaration.has(Flag::cleanup),
          .per_chunk = declaration.has(Flag::chunk),
          .buffer = declaration.has(Flag::buffer),
          .inline_capacity = declaration.inline_capacity,
          .declared_twice = &declared_twice<T>,
          .undeclared_member = has_undeclared_member<T>()};
}

void print_value(std::ostream& out, std::string_view name, const FieldType& type,
                 const void* value);

template <class T>
void print_for_tests(const T& value, std::ostream* out) {
  if constexpr (std::is_class_v<T> && Declared<T>) {
    print_value(*out, declaration_of<T>.name, field_type_of<T>, &value);
  } else {
    print_value(*out, "", field_type_of<T>, &value);
  }
}

namespace streaming {

/// Otherwise an unscoped enum would pass for a number.
template <class T>
  requires std::is_enum_v<T>
void operator<<(std::ostream& out, const T& value) = delete;

template <class T>
concept Streamable = requires(std::ostream& out, const T& value) { out << value; };

}  // namespace streaming

}  // namespace orrery::detail

// GoogleTest calls this, and would otherwise print bytes. Being a template, it costs nothing until
// then, and gives way to a PrintTo or an operator<< that the user has written for the type.
// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses)
#define ORRERY_DETAIL_PRINTER(Type)                                             \
  template <class OrreryPrinted = Type>                                         \
    requires(!::orrery::detail::streaming::Streamable<OrreryPrinted>)           \
  void PrintTo(const Type& orrery_value, std::ostream* orrery_out) {            \
    ::orrery::detail::print_for_tests<OrreryPrinted>(orrery_value, orrery_out); \
  }

namespace orrery {

ORRERY_DETAIL_PRINTER(Entity)

/// The empty pack makes it give way likewise.
template <std::size_t Capacity, class... None>
  requires(!detail::streaming::Streamable<FixedString<Capacity>>)
void PrintTo(const FixedString<Capacity>& text, std::ostream* out, None... /*none*/) {
  detail::print_for_tests(text, out);
}

}  // namespace orrery
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)

// ORRERY_DETAIL_EACH(M, a, b) gives ", M(a), M(b)". The rescans allow 256 items.
// clang-format off
#define ORRERY_DETAIL_SCAN(...) ORRERY_DETAIL_SCAN3(ORRERY_DETAIL_SCAN3(ORRERY_DETAIL_SCAN3(ORRERY_DETAIL_SCAN3(__VA_ARGS__))))
#define ORRERY_DETAIL_SCAN3(...) ORRERY_DETAIL_SCAN2(ORRERY_DETAIL_SCAN2(ORRERY_DETAIL_SCAN2(ORRERY_DETAIL_SCAN2(__VA_ARGS__))))
#define ORRERY_DETAIL_SCAN2(...) ORRERY_DETAIL_SCAN1(ORRERY_DETAIL_SCAN1(ORRERY_DETAIL_SCAN1(ORRERY_DETAIL_SCAN1(__VA_ARGS__))))
#define ORRERY_DETAIL_SCAN1(...) ORRERY_DETAIL_SCAN0(ORRERY_DETAIL_SCAN0(ORRERY_DETAIL_SCAN0(__VA_ARGS__)))
#define ORRERY_DETAIL_SCAN0(...) __VA_ARGS__
#define ORRERY_DETAIL_CALL ()
#define ORRERY_DETAIL_AGAIN() ORRERY_DETAIL_NEXT
#define ORRERY_DETAIL_NEXT(M, first, ...) , M(first) __VA_OPT__(ORRERY_DETAIL_AGAIN ORRERY_DETAIL_CALL (M, __VA_ARGS__))
#define ORRERY_DETAIL_EACH(M, ...) __VA_OPT__(ORRERY_DETAIL_SCAN(ORRERY_DETAIL_NEXT(M, __VA_ARGS__)))
// clang-format on

#define ORRERY_DETAIL_JOIN(a, b) a##b
#define ORRERY_DETAIL_NUMBERED(name, number) ORRERY_DETAIL_JOIN(name, number)

// Pasting a prefix onto each item keeps `field`, `shared` and `replicated` out of users' names.
#define ORRERY_DETAIL_ITEM(item) ORRERY_DETAIL_ITEM_##item
// NOLINTBEGIN(readability-identifier-naming): the suffixes are the words that users write.
#define ORRERY_DETAIL_ITEM_component ::orrery::detail::Flag::component
#define ORRERY_DETAIL_ITEM_shared ::orrery::detail::Flag::shared
#define ORRERY_DETAIL_ITEM_replicated ::orrery::detail::Flag::replicated
#define ORRERY_DETAIL_ITEM_replicated_to_team ::orrery::detail::Flag::to_team
#define ORRERY_DETAIL_ITEM_replicated_to_owner ::orrery::detail::Flag::to_owner
#define ORRERY_DETAIL_ITEM_enableable ::orrery::detail::Flag::enableable
#define ORRERY_DETAIL_ITEM_singleton ::orrery::detail::Flag::singleton
#define ORRERY_DETAIL_ITEM_cleanup ::orrery::detail::Flag::cleanup
#define ORRERY_DETAIL_ITEM_chunk ::orrery::detail::Flag::chunk
#define ORRERY_DETAIL_ITEM_buffer ::orrery::detail::InlineCapacity()
#define ORRERY_DETAIL_ITEM_field(member, ...)           \
  ::orrery::detail::make_field<decltype(Self::member)>( \
      #member, offsetof(Self, member) __VA_OPT__(, ) __VA_ARGS__)
// NOLINTEND(readability-identifier-naming)

#define ORRERY_DETAIL_ENUMERATOR(name) \
  (::orrery::Enumerator{#name, static_cast<std::int64_t>(Self::name)})

#define ORRERY_DETAIL_DECLARE(Type, make, item, ...)                               \
  [[maybe_unused]] constexpr auto orrery_declaration(::orrery::detail::Of<Type>) { \
    using Self [[maybe_unused]] = Type;                                            \
    using ::orrery::detail::any_entity;                                            \
    using ::orrery::detail::maximum;                                               \
    using ::orrery::detail::minimum;                                               \
    using ::orrery::detail::step;                                                  \
    return ::orrery::detail::make(#Type ORRERY_DETAIL_EACH(item, __VA_ARGS__));    \
  }                                                                                \
  ORRERY_DETAIL_PRINTER(Type)

// With -Wpedantic, clang 22 would warn of __COUNTER__ at each of a user's components.
#if defined(__clang__) && __clang_major__ >= 22
#define ORRERY_DETAIL_ALLOW_COUNTER \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wc2y-extensions\"")
#define ORRERY_DETAIL_END_ALLOW _Pragma("clang diagnostic pop")
#else
#define ORRERY_DETAIL_ALLOW_COUNTER
#define ORRERY_DETAIL_END_ALLOW
#endif
