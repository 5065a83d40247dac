// Reads and sends the structs that `orrery-server schema --language cpp` writes:
//
//   const auto health = typed::get<game::Health>(client.replica(), client.entity());
//   typed::pace_input(client, game::Steer{.x = 1});
//   typed::send(client, game::PlaceTarget{.x = 3, .z = 4});
//
// Each call matches names against the schema as it is then, and keeps nothing. So the server may be
// older or newer than the structs, and may change with a reconnection or a move to another world.
// docs/typed-code.md is the guide.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <orrery/client/client.hpp>

namespace orrery::client::typed {

/// What the generated code tells this header about a type, by specialising this template. For a
/// struct it has the `name`, a `visit` that passes each field's name and value to a function, and a
/// base for each use. For an enum it has the `names`.
template <class T>
struct Description {};

/// One value of a generated enum, in its Description.
template <class Enum>
struct Named {
  std::string_view name;  ///< The name on the wire.
  Enum value;             ///< The value in the generated enum.
};

/// The base of the Description of a replicated component.
struct AsComponent {};
/// The base of the Description of a replicated buffer's element.
struct AsBuffer : AsComponent {};
/// The base of the Description of a join payload.
struct AsJoin {};
/// The base of the Description of a player's input.
struct AsInput {};
/// The base of the Description of a command that players may send.
struct AsCommand {};
/// The base of the Description of a command that services may send.
struct AsServiceCommand {};
/// The base of the Description of an event.
struct AsEvent {};

/// A generated struct that the server uses in the given way, such as AsInput.
template <class T, class Use>
concept UsedAs = std::derived_from<Description<T>, Use>;

/// A generated struct's name on the wire, such as protocol::View::components takes.
template <class T>
inline constexpr std::string_view name = Description<T>::name;

/// What an entity has of a component: a T, or all the elements of a buffer.
template <class T>
using Value = std::conditional_t<UsedAs<T, AsBuffer>, std::vector<T>, T>;

namespace detail {

/// Leaves the member as it is if the value is of no use to it.
template <class Member, class Given>
void assign(Member& member, const Given& given) {
  if constexpr (!std::is_arithmetic_v<Given>) {
    if constexpr (std::is_same_v<Member, std::string>) {
      member = given;
    } else if constexpr (std::is_enum_v<Member>) {
      for (const Named<Member>& named : Description<Member>::names) {
        member = named.name == given ? named.value : member;
      }
    }
  } else if constexpr (std::is_floating_point_v<Given> && !std::is_floating_point_v<Member>) {
    assign(member, std::llround(given));
  } else if constexpr (!std::is_same_v<Member, std::string>) {
    member = static_cast<Member>(given);
  }
}

template <class Member>
void read_field(Member& member, EntityView entity, protocol::FieldIndex at,
                const protocol::FieldSchema& field, std::size_t element) {
  using protocol::ValueKind;
  const std::optional<protocol::Word> word = entity.word(at, element);
  if (!word) {
    return;
  }
  if (field.kind == ValueKind::text) {
    if constexpr (std::is_same_v<Member, std::string>) {
      member = entity.text(at, element).value_or(member);
    }
  } else if (std::is_enum_v<Member> && !field.name_of(*word).empty()) {
    assign(member, field.name_of(*word));
  } else if (std::is_floating_point_v<Member> || field.kind == ValueKind::float32 ||
             field.kind == ValueKind::float64) {
    assign(member, protocol::to_number(*word, field));
  } else {
    assign(member, *word);
  }
}

template <class T>
T read_element(const protocol::Schema& schema, std::size_t component, EntityView entity,
               std::size_t element) {
  const std::vector<protocol::FieldSchema>& fields = schema[component].fields;
  T value{};
  // Each search goes on from the last field, because the server's order is usually the struct's.
  std::size_t last = 0;
  Description<T>::visit(value, [&](std::string_view field, auto& member) {
    for (std::size_t step = 0; step < fields.size(); ++step) {
      if (const std::size_t at = (last + step) % fields.size(); fields[at].name == field) {
        read_field(member, entity, {component, at}, fields[at], element);
        last = at;
        return;
      }
    }
  });
  return value;
}

/// The entity must have the component.
template <class T>
Value<T> read(const protocol::Schema& schema, std::size_t component, EntityView entity) {
  if constexpr (UsedAs<T, AsBuffer>) {
    std::vector<T> elements(entity.elements(component));
    for (std::size_t element = 0; element < elements.size(); ++element) {
      elements[element] = read_element<T>(schema, component, entity, element);
    }
    return elements;
  } else {
    return read_element<T>(schema, component, entity, 0);
  }
}

template <class Member>
protocol::Scalar scalar_of(const Member& member) {
  if constexpr (std::is_enum_v<Member>) {
    for (const Named<Member>& named : Description<Member>::names) {
      if (named.value == member) {
        return std::string(named.name);
      }
    }
    return scalar_of(static_cast<std::underlying_type_t<Member>>(member));
  } else if constexpr (std::is_floating_point_v<Member>) {
    return static_cast<double>(member);
  } else if constexpr (std::is_integral_v<Member> && !std::is_same_v<Member, bool>) {
    using Wide = std::conditional_t<std::is_signed_v<Member>, std::int64_t, std::uint64_t>;
    return static_cast<Wide>(member);
  } else {
    return member;
  }
}

template <class T>
protocol::Struct to_struct(const T& value) {
  protocol::Struct named{std::string(name<T>)};
  Description<T>::visit(value, [&](std::string_view field, const auto& member) {
    named.fields.emplace_back(field, scalar_of(member));
  });
  return named;
}

/// Drops the fields that the server lacks. Returns false if it lacks the whole struct.
inline bool fit(protocol::Struct& named, const Client& client, protocol::Use use) {
  const std::vector<protocol::StructSchema>& structs = client.server().structs;
  const std::optional<std::uint16_t> type = protocol::find_struct(structs, use, named.name);
  if (type) {
    std::erase_if(named.fields, [&fields = structs[*type].fields](const auto& field) {
      return std::ranges::find(fields, field.first, &protocol::FieldSchema::name) == fields.end();
    });
  }
  return type.has_value();
}

}  // namespace detail

/// Returns true if the entity has the component, even if that is switched off.
template <UsedAs<AsComponent> T>
[[nodiscard]] bool has(EntityView entity) {
  return entity.has(name<T>);
}

/// Returns true if the entity has the component, and it is switched on.
template <UsedAs<AsComponent> T>
[[nodiscard]] bool enabled(const Replica& replica, EntityView entity) {
  const std::optional<std::size_t> component = protocol::find_component(replica.schema(), name<T>);
  return component && entity.enabled(*component);
}

/// Returns an entity's component, or nothing if the entity or the server lacks it. A field that the
/// server lacks has its default.
template <UsedAs<AsComponent> T>
[[nodiscard]] std::optional<Value<T>> get(const Replica& replica, EntityView entity) {
  const std::optional<std::size_t> component = protocol::find_component(replica.schema(), name<T>);
  if (!component || !entity.has(*component)) {
    return std::nullopt;
  }
  return detail::read<T>(replica.schema(), *component, entity);
}

/// Returns the component of the entity with this id, or nothing if the replica lacks either.
template <UsedAs<AsComponent> T>
[[nodiscard]] std::optional<Value<T>> get(const Replica& replica, std::uint64_t id) {
  const std::optional<EntityView> entity = replica.find(id);
  return entity ? typed::get<T>(replica, *entity) : std::nullopt;
}

/// Calls `visit(entity, values...)` for each entity that has all of these components, in no
/// particular order.
template <UsedAs<AsComponent>... T, std::invocable<EntityView, Value<T>...> Visitor>
void each(const Replica& replica, Visitor visit) {
  const protocol::Schema& schema = replica.schema();
  [&](const auto... components) {
    if ((components.has_value() && ...)) {
      replica.each([&](EntityView entity) {
        if ((entity.has(*components) && ...)) {
          visit(entity, detail::read<T>(schema, *components, entity)...);
        }
      });
    }
  }(protocol::find_component(schema, name<T>)...);
}

/// Returns a component that only one entity has, or nothing if none has it. It looks at every
/// entity.
template <UsedAs<AsComponent> T>
[[nodiscard]] std::optional<Value<T>> singleton(const Replica& replica) {
  std::optional<Value<T>> found;
  each<T>(replica, [&](EntityView /*entity*/, Value<T> value) { found = std::move(value); });
  return found;
}

/// Converts what Options::on_event was given to a T. Returns nothing if the event is of another
/// type.
template <UsedAs<AsEvent> T>
[[nodiscard]] std::optional<T> event(const protocol::Struct& heard) {
  if (heard.name != name<T>) {
    return std::nullopt;
  }
  T value{};
  Description<T>::visit(value, [&](std::string_view field, auto& member) {
    const auto found = std::ranges::find(heard.fields, field, &protocol::Fields::value_type::first);
    if (found != heard.fields.end()) {
      std::visit([&](const auto& given) { detail::assign(member, given); }, found->second);
    }
  });
  return value;
}

/// Converts a payload for Options::join. The server is not known yet, so this leaves out the fields
/// that have their defaults, and the server must have the rest.
template <UsedAs<AsJoin> T>
[[nodiscard]] protocol::Fields join(const T& payload) {
  protocol::Fields fields = detail::to_struct(payload).fields;
  std::erase_if(fields, [defaults = detail::to_struct(T{}).fields](const auto& field) {
    return std::ranges::find(defaults, field) != defaults.end();
  });
  return fields;
}

/// Converts inputs for Client::send_input, Client::pace_input or Client::pace_input_with. It leaves
/// out the structs and the fields that the server lacks.
template <UsedAs<AsInput>... T>
[[nodiscard]] std::vector<protocol::Struct> inputs(const Client& client, const T&... values) {
  std::vector<protocol::Struct> taken;
  for (protocol::Struct& named : std::vector<protocol::Struct>{detail::to_struct(values)...}) {
    if (detail::fit(named, client, protocol::Use::input)) {
      taken.push_back(std::move(named));
    }
  }
  return taken;
}

/// Calls Client::pace_input with typed inputs. Give all of the player's inputs in one call.
template <UsedAs<AsInput>... T>
std::size_t pace_input(Client& client, const T&... values) {
  return client.pace_input(typed::inputs(client, values...));
}

/// Calls Client::send with a typed command, without the fields that the server lacks. Throws
/// std::invalid_argument if the server lacks the command.
template <class T>
  requires UsedAs<T, AsCommand> || UsedAs<T, AsServiceCommand>
std::uint64_t send(Client& client, const T& command, std::vector<std::byte> data = {},
                   std::uint64_t sequence = 0) {
  protocol::Struct named = detail::to_struct(command);
  named.data = std::move(data);
  if (!UsedAs<T, AsCommand> || !detail::fit(named, client, protocol::Use::command)) {
    detail::fit(named, client, protocol::Use::service_command);
  }
  return client.send(named, sequence);
}

}  // namespace orrery::client::typed
