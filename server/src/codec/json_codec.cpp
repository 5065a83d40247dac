#include "codec/json_codec.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include <orrery/ecs/detail/entity_table.hpp>
#include <orrery/ecs/error.hpp>
#include <orrery/ecs/lifecycle.hpp>
#include <orrery/ecs/player.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/protocol/json.hpp>
#include <orrery/server/command.hpp>

#include "base/spelling.hpp"
#include "codec/entity_label.hpp"
#include "codec/word_codec.hpp"

namespace orrery::server {
namespace {

// Text is taken too, because many JSON writers cannot give all 64 bits of a number.
template <class T>
T integer_from(const Json& json) {
  const std::string digits = json.is_string() ? json.get<std::string>() : json.dump();
  const char* last = digits.data() + digits.size();
  T number{};
  if (const auto [end, error] = std::from_chars(digits.data(), last, number);
      error != std::errc{} || end != last) {
    throw Error(fmt::format("must be a whole number from {} to {}", +std::numeric_limits<T>::min(),
                            +std::numeric_limits<T>::max()));
  }
  return number;
}

std::int64_t enumerator_from(const Json& json, std::span<const Enumerator> enumerators) {
  const std::string name = json.is_string() ? json.get<std::string>() : json.dump();
  const auto found = std::ranges::find(enumerators, name, &Enumerator::name);
  if (found == enumerators.end()) {
    throw Error("has an " + unknown_name("value", name, names_of(enumerators, &Enumerator::name)));
  }
  return found->value;
}

template <class T>
T number_of(const Json& json, const detail::Leaf& leaf) {
  T number{};
  if constexpr (std::is_floating_point_v<T>) {
    if (!json.is_number() || std::abs(json.get<double>()) > std::numeric_limits<T>::max()) {
      throw Error("must be a finite number");
    }
    number = json.get<T>();
  } else if (!leaf.type->enumerators.empty()) {
    return static_cast<T>(enumerator_from(json, leaf.type->enumerators));
  } else {
    number = integer_from<T>(json);
  }
  // A float is judged as it was written, so that 0.1 passes maximum(0.1).
  const double given = json.is_number() ? json.get<double>() : static_cast<double>(number);
  if (given < leaf.minimum || given > leaf.maximum) {
    throw Error(given < leaf.minimum ? fmt::format("must be at least {}", leaf.minimum)
                                     : fmt::format("must be at most {}", leaf.maximum));
  }
  return number;
}

template <class T>
T scalar_of(const Json& json, const detail::Leaf& leaf) {
  if constexpr (std::is_same_v<T, bool>) {
    return json.is_boolean() ? json.get<bool>() : throw Error("must be true or false");
  } else if constexpr (std::is_same_v<T, Entity>) {
    const std::optional<Entity> entity =
        json.is_null() ? Entity{}
                       : parse_entity(json.is_string() ? json.get<std::string>() : json.dump());
    if (!entity || (*entity && (entity->generation() == 0 || detail::is_temporary(*entity)))) {
      throw Error("must be an entity's whole id, a label such as #22·11, or null");
    }
    return *entity;
  } else {
    return number_of<T>(json, leaf);
  }
}

void store_leaf(const Json& json, const detail::Leaf& leaf, std::byte* place) {
  if (leaf.type->kind != FieldKind::text) {
    detail::visit_kind(leaf.type->kind, [&]<class T>(T value) {
      value = scalar_of<T>(json, leaf);
      std::memcpy(place, &value, sizeof value);
    });
    return;
  }
  const auto* text = json.get_ptr<const std::string*>();
  if (text == nullptr || text->size() > leaf.type->size || text->find('\0') != std::string::npos) {
    throw Error(fmt::format("must be text of at most {} bytes", leaf.type->size));
  }
  std::memset(place, 0, leaf.type->size);
  std::ranges::copy(std::as_bytes(std::span(*text)), place);
}

struct Assignment {
  std::string_view component;
  std::span<const detail::Leaf> leaves;
  std::span<std::byte> value;

  // NOLINTNEXTLINE(misc-no-recursion): parse_object bounds the depth.
  void assign(const std::string& path, const Json& json) const {
    if (const auto leaf = std::ranges::find(leaves, path, &detail::Leaf::path);
        leaf != leaves.end()) {
      try {
        store_leaf(json, *leaf, &value[leaf->offset]);
      } catch (const Error& error) {
        throw Error(fmt::format("{}.{} {}", component, path, error.what()));
      }
      return;
    }
    if (!json.is_structured() || (json.empty() && !path.empty())) {
      throw Error(fmt::format(
          "{}: {}", component,
          unknown_name("field", path.substr(0, 100), names_of(leaves, &detail::Leaf::path))));
    }
    for (const auto& [key, item] : json.items()) {
      assign(json.is_array() ? fmt::format("{}[{}]", path, key)
                             : fmt::format("{}{}{}", path, path.empty() ? "" : ".", key),
             item);
    }
  }
};

}  // namespace

detail::ComponentId component_named(const detail::Registry& registry, std::string_view name) {
  const auto types = registry.types();
  const auto found = std::ranges::find(types, name, &ComponentType::name);
  if (found == types.end()) {
    throw Error(
        unknown_name("component", name.substr(0, 100), names_of(types, &ComponentType::name)));
  }
  return static_cast<detail::ComponentId>(found - types.begin());
}

bool is_maintained(const ComponentType& type) {
  return &type == &component_type<Child> || &type == &component_type<Destroyed> ||
         &type == &component_type<Player> || &type == &component_type<Service>;
}

Json values_to_json(const detail::Registry& registry, detail::ComponentId component,
                    const std::byte* values, std::size_t count) {
  const std::vector<protocol::FieldSchema> fields = fields_of(registry.leaves(component), false);
  const protocol::JsonShape shape(fields);
  std::vector<protocol::Word> words(fields.size());
  std::string text = "[";
  for (std::size_t index = 0; index < count; ++index) {
    const std::byte* value = values + (index * registry.types()[component]->size);
    encode_words(registry.leaves(component), fields, {&value, 1}, words);
    shape.append(words, text += index == 0 ? "" : ",");
  }
  return Json::parse(text + "]");
}

void assign_fields(const detail::Registry& registry, detail::ComponentId component,
                   const Json& fields, std::span<std::byte> value) {
  const std::string_view name = registry.types()[component]->name;
  if (!fields.is_object()) {
    throw Error(fmt::format("{} takes an object of fields", name));
  }
  Assignment{name, registry.leaves(component), value}.assign("", fields);
}

}  // namespace orrery::server
