// Reads a component into a struct of the client's own:
//
//   struct Health { float points = 0; int armour = 0; };
//   const auto health = ComponentReader<Health>(replica.schema(), "Health")
//                           .field("points", &Health::points)
//                           .field("armour", &Health::armour);
//   if (const std::optional<Health> own = health.read(entity)) { ... }
//
// Fields match by name, so the client may be older or newer than the server. A member that the
// server lacks keeps its default, and a field that the client lacks is ignored.
#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <orrery/client/entity_view.hpp>

namespace orrery::client {

/// Copies a component's fields into a T, by name. The schema must outlive the reader.
template <class T>
class ComponentReader {
 public:
  /// Makes a reader of the named component, with no fields yet. If the server lacks the component,
  /// it reads nothing.
  ComponentReader(const protocol::Schema& schema, std::string_view component)
      : schema_(&schema), component_(protocol::find_component(schema, component)) {}

  /// Maps a field to a member of T. The member is a number, a bool, an enum, a std::string, or a
  /// std::uint64_t for an entity's id.
  template <class Member>
  ComponentReader& field(std::string_view name, Member T::* member) {
    if (!component_) {
      return *this;
    }
    const protocol::ComponentSchema& component = (*schema_)[*component_];
    if (const auto index = protocol::find_field(*schema_, component.name, name)) {
      // The server may come back without the field, or with another kind of it.
      setters_.push_back([schema = schema_, at = *index, member](T& value, EntityView entity,
                                                                 std::size_t element) {
        if (entity.word(at, element)) {
          assign(value.*member, entity, at, (*schema)[at.component].fields[at.field].kind, element);
        }
      });
    }
    return *this;
  }

  /// Returns the entity's component, or one element of its buffer. Returns nothing if the server or
  /// the entity lacks that.
  [[nodiscard]] std::optional<T> read(EntityView entity, std::size_t element = 0) const {
    if (!component_ || element >= entity.elements(*component_)) {
      return std::nullopt;
    }
    T value{};
    for (const auto& set : setters_) {
      set(value, entity, element);
    }
    return value;
  }

  /// Returns all the elements of the entity's buffer, or none if it lacks the buffer.
  [[nodiscard]] std::vector<T> read_all(EntityView entity) const {
    std::vector<T> values;
    while (std::optional<T> value = read(entity, values.size())) {
      values.push_back(std::move(*value));
    }
    return values;
  }

 private:
  template <class Member>
  static void assign(Member& member, EntityView entity, protocol::FieldIndex field,
                     protocol::ValueKind kind, std::size_t element) {
    using protocol::ValueKind;
    if constexpr (std::is_same_v<Member, std::string>) {
      member = entity.text(field, element).value_or(member);
    } else if (kind == ValueKind::text) {
      return;
    } else if constexpr (std::is_floating_point_v<Member>) {
      member = static_cast<Member>(entity.number(field, element).value_or(0));
    } else if (kind == ValueKind::float32 || kind == ValueKind::float64) {
      member = static_cast<Member>(std::llround(entity.number(field, element).value_or(0)));
    } else {
      member = static_cast<Member>(entity.word(field, element).value_or(0));
    }
  }

  const protocol::Schema* schema_;
  std::optional<std::size_t> component_;
  std::vector<std::function<void(T&, EntityView, std::size_t)>> setters_;
};

}  // namespace orrery::client
