// Values as text, for logs and tests: a number, a bool, an Entity, a text, or anything that is
// declared with ORRERY_COMPONENT, ORRERY_STRUCT or ORRERY_ENUM.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include <orrery/ecs/component.hpp>

namespace orrery {

namespace detail {

/// A value whose type has been erased. It only points to the original.
class Printable {
 public:
  template <class T>
  explicit Printable(const T& value) {
    if constexpr (std::is_convertible_v<const T&, std::string_view>) {
      text_ = value;
    } else if constexpr (std::is_base_of_v<Entity, T>) {
      *this = {field_type_of<Entity>, static_cast<const Entity*>(&value)};
    } else if constexpr (std::is_enum_v<T> && !Declared<T>) {
      *this = {field_type_of<std::underlying_type_t<T>>, &value};
    } else {
      *this = {field_type_of<T>, &value};
      if constexpr (std::is_class_v<T> && Declared<T>) {
        text_ = declaration_of<T>.name;
      }
    }
  }
  Printable(const FieldType& type, const void* value) : type_(&type), value_(value) {}

  void append_to(std::string& out) const;

 private:
  /// A struct's name, or with no type, all that there is to print.
  std::string_view text_;
  const FieldType* type_ = nullptr;
  const void* value_ = nullptr;
};

}  // namespace detail

/// Returns a value as text, as in `Vec3{x: 1, y: 0.5, z: 0}`. An entity is written as its id, which
/// the admin API takes, or as `none`.
template <class T>
std::string to_text(const T& value) {
  std::string text;
  detail::Printable(value).append_to(text);
  return text;
}

}  // namespace orrery
