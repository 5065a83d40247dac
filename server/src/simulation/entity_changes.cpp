#include "simulation/entity_changes.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include <orrery/ecs/error.hpp>
#include <orrery/ecs/transform.hpp>

#include "codec/json_codec.hpp"

namespace orrery::server {

using detail::ComponentId;
using detail::Outcome;

detail::ComponentValue EntityChanges::Value::view() const {
  return {type, bytes.empty() ? type->default_value : bytes.data(), count};
}

std::span<std::byte> EntityChanges::Value::element(std::size_t index) {
  return std::span(bytes).subspan(index * type->size, type->size);
}

std::span<std::byte> EntityChanges::Value::append_default() {
  if (bytes.size() + type->size > max_buffer_bytes) {
    throw Error(fmt::format("an edit may give {} at most {} bytes", type->name, max_buffer_bytes));
  }
  const auto* first = static_cast<const std::byte*>(type->default_value);
  bytes.insert(bytes.end(), first, first + type->size);
  return element(count++);
}

EntityChanges::EntityChanges(detail::Storage& storage, Entity entity, const Json& changes)
    : storage_(&storage), entity_(entity) {
  if (!entity) {
    storage.entities().require_room(1);
  }
  for (const auto& [name, given] : changes.items()) {
    if (name == "enabled") {
      continue;
    }
    const ComponentId component = component_named(storage.registry(), name);
    const ComponentType& type = *storage.registry().types()[component];
    if (is_maintained(type)) {
      detail::refuse(Outcome::maintained, entity, &type);
    }
    given.is_null() ? plan_removal(type) : plan_value(component, given);
  }
  if (gives(component_type<Parent>) && removes(component_type<LocalToWorld>)) {
    detail::refuse(Outcome::maintained, entity, &component_type<LocalToWorld>);
  }
  if (changes.contains("enabled")) {
    plan_switches(changes.at("enabled"));
  }
}

void EntityChanges::plan_value(ComponentId component, const Json& given) {
  const detail::Registry& registry = storage_->registry();
  Value value{registry.types()[component]};
  const ComponentType& type = *value.type;
  if (type.buffer && given.is_array()) {
    for (const Json& element : given) {
      assign_fields(registry, component, element, value.append_default());
    }
  } else {
    const detail::Elements old =
        entity_ ? storage_->entities().locate(entity_).elements(component) : detail::Elements{};
    for (std::size_t index = 0; index < old.count; ++index) {
      std::ranges::copy_n(old.bytes + (index * type.size), static_cast<std::ptrdiff_t>(type.size),
                          value.append_default().begin());
    }
    type.buffer ? patch_elements(component, given, value)
                : assign_fields(registry, component, given,
                                old.count == 0 ? value.append_default() : value.element(0));
  }
  if (const Outcome outcome = storage_->check_add(entity_, value.view());
      outcome != Outcome::done) {
    detail::refuse(outcome, entity_, &type);
  }
  values_.push_back(std::move(value));
}

// The keys are indices, and take effect in turn.
void EntityChanges::patch_elements(ComponentId component, const Json& given, Value& value) const {
  const ComponentType& type = *value.type;
  if (!given.is_object()) {
    throw Error(
        fmt::format("{} is a buffer, and takes an array or an object of indices", type.name));
  }
  for (const auto& [key, element] : given.items()) {
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), index);
    if (error != std::errc{} || *end != '\0' || index > value.count ||
        (index == value.count && element.is_null())) {
      throw Error(
          fmt::format("{} has {} elements, and none is '{:.100}'", type.name, value.count, key));
    }
    if (element.is_null()) {
      const auto first = value.bytes.begin() + static_cast<std::ptrdiff_t>(index * type.size);
      value.bytes.erase(first, first + static_cast<std::ptrdiff_t>(type.size));
      --value.count;
    } else {
      assign_fields(storage_->registry(), component, element,
                    index == value.count ? value.append_default() : value.element(index));
    }
  }
}

void EntityChanges::plan_removal(const ComponentType& type) {
  if (!entity_) {
    throw Error(fmt::format("a new entity has no {} to remove", type.name));
  }
  if (const Outcome outcome = storage_->check_remove(entity_, type); outcome != Outcome::done) {
    detail::refuse(outcome, entity_, &type);
  }
  removals_.push_back(&type);
}

void EntityChanges::plan_switches(const Json& given) {
  if (!given.is_object() || !std::ranges::all_of(given, &Json::is_boolean)) {
    throw Error(R"("enabled" takes an object with true or false for each component)");
  }
  for (const auto& [name, on] : given.items()) {
    const detail::Registry& registry = storage_->registry();
    const ComponentType& type = *registry.types()[component_named(registry, name)];
    if (!type.enableable) {
      throw Error(fmt::format("{} cannot be switched, because it is not enableable", type.name));
    }
    if (!gives(type) && (removes(type) || storage_->find(entity_, type) == nullptr)) {
      detail::refuse(Outcome::lacks_component, entity_, &type);
    }
    switches_.emplace_back(&type, on.get<bool>());
  }
}

bool EntityChanges::gives(const ComponentType& type) const {
  return std::ranges::find(values_, &type, &Value::type) != values_.end();
}

bool EntityChanges::removes(const ComponentType& type) const {
  return std::ranges::find(removals_, &type) != removals_.end();
}

// Removals come last, because taking the last cleanup component ends a destroyed entity.
Entity EntityChanges::apply() const {
  const Entity entity = entity_ ? entity_ : storage_->create({});
  for (const Value& value : values_) {
    storage_->add(entity, value.view());
  }
  for (const auto& [type, on] : switches_) {
    storage_->set_enabled(entity, *type, on);
  }
  for (const ComponentType* type : removals_) {
    storage_->remove(entity, *type);
  }
  return entity;
}

}  // namespace orrery::server
