// Reading the replica. A number that names no component or field is treated as absent.
#include "guard.hpp"
#include "handles.hpp"

using namespace orrery;
using namespace orrery::c;
using client::EntityView;

namespace {

std::size_t position(std::int32_t number) { return static_cast<std::size_t>(number); }

const protocol::ComponentSchema* component_of(const OrreryClient* handle, std::int32_t component) {
  if (handle == nullptr || position(component) >= handle->client.replica().schema().size()) {
    return nullptr;
  }
  return &handle->client.replica().schema()[position(component)];
}

const protocol::FieldSchema* field_of(const OrreryClient* handle, std::int32_t component,
                                      std::int32_t field) {
  const protocol::ComponentSchema* schema = component_of(handle, component);
  return schema != nullptr && position(field) < schema->fields.size()
             ? &schema->fields[position(field)]
             : nullptr;
}

bool matches(const OrreryClient* handle, EntityView entity, std::int32_t component) {
  return component == ORRERY_ANY ||
         (component_of(handle, component) != nullptr && entity.has(position(component)));
}

std::optional<EntityView> find_with(const OrreryClient* handle, std::uint64_t id,
                                    std::int32_t component) {
  const std::optional<EntityView> entity = required(handle).client.replica().find(id);
  return entity && matches(handle, *entity, component) ? entity : std::nullopt;
}

OrreryValue value_of_word(protocol::Word word, const protocol::FieldSchema& field) {
  using enum protocol::ValueKind;
  if (const std::string_view name = field.name_of(word); !name.empty()) {
    return {ORRERY_TEXT, word, static_cast<double>(word), value_of(std::string(name)).text};
  }
  switch (field.kind) {
    case boolean:
      return value_of(word != 0);
    case float32:
    case float64:
      return value_of(protocol::to_number(word, field));
    case unsigned_integer:
    case entity:
      return value_of(static_cast<std::uint64_t>(word));
    default:
      return value_of(word);
  }
}

/// Counts all that it is given, and keeps as many as fit.
template <class T>
struct Output {
  void add(const T& value) {
    if (count < room.size()) {
      room[count] = value;
    }
    ++count;
  }

  std::span<T> room;
  std::size_t count = 0;
};

}  // namespace

int32_t orrery_find_component(const OrreryClient* client, const char* name) noexcept {
  return guarded([&] {
    return protocol::find_component(required(client).client.replica().schema(), text_of(name))
        .value_or(ORRERY_NONE);
  });
}

int32_t orrery_find_field(const OrreryClient* client, int32_t component,
                          const char* name) noexcept {
  return guarded([&]() -> std::size_t {
    const auto found =
        protocol::find_field(required(client).client.replica().schema(),
                             text_of(orrery_component_name(client, component)), text_of(name));
    return found ? found->field : std::size_t{ORRERY_NONE};
  });
}

const char* orrery_component_name(const OrreryClient* client, int32_t component) noexcept {
  const protocol::ComponentSchema* schema = component_of(client, component);
  return schema != nullptr ? schema->name.c_str() : nullptr;
}

const char* orrery_field_name(const OrreryClient* client, int32_t component,
                              int32_t field) noexcept {
  const protocol::FieldSchema* schema = field_of(client, component, field);
  return schema != nullptr ? schema->name.c_str() : nullptr;
}

int32_t orrery_entities(const OrreryClient* client, int32_t component, uint64_t* ids,
                        size_t capacity) noexcept {
  return guarded([&] {
    Output<std::uint64_t> output{array_of(ids, capacity)};
    required(client).client.replica().each([&](EntityView entity) {
      if (matches(client, entity, component)) {
        output.add(entity.id());
      }
    });
    return output.count;
  });
}

int32_t orrery_has(const OrreryClient* client, uint64_t entity, int32_t component) noexcept {
  return guarded([&] {
    const std::optional<EntityView> found = find_with(client, entity, component);
    if (!found) {
      return ORRERY_ABSENT;
    }
    return component == ORRERY_ANY || found->enabled(position(component)) ? ORRERY_ON : ORRERY_OFF;
  });
}

int32_t orrery_elements(const OrreryClient* client, uint64_t entity, int32_t component) noexcept {
  return guarded([&] {
    const std::optional<EntityView> found = find_with(client, entity, component);
    return found && component != ORRERY_ANY ? found->elements(position(component)) : 0;
  });
}

int32_t orrery_get(const OrreryClient* client, uint64_t entity, int32_t component, int32_t field,
                   int32_t element, OrreryValue* got) noexcept {
  return guarded([&] {
    required(got) = value_of(false);
    const std::optional<EntityView> found = find_with(client, entity, component);
    const protocol::FieldSchema* schema = field_of(client, component, field);
    if (!found || schema == nullptr) {
      return false;
    }
    const protocol::FieldIndex index{position(component), position(field)};
    if (const auto text = found->text(index, position(element))) {
      *got = value_of(*text);
      return true;
    }
    const std::optional<protocol::Word> word = found->word(index, position(element));
    if (word) {
      *got = value_of_word(*word, *schema);
    }
    return word.has_value();
  });
}

int32_t orrery_poses(const OrreryClient* client, double tick, OrreryPose* poses,
                     size_t capacity) noexcept {
  return guarded([&] {
    const auto& interpolation = required(client).interpolation;
    if (!interpolation) {
      throw std::invalid_argument("poses need the interpolation option");
    }
    Output<OrreryPose> output{array_of(poses, capacity)};
    interpolation->each(tick, [&](std::uint64_t id, const client::Pose& pose) {
      const auto& [at, turn] = std::tie(pose.position, pose.rotation);
      output.add({id,
                  pose.parent,
                  {at[0], at[1], at[2]},
                  {turn[0], turn[1], turn[2], turn[3]},
                  pose.teleported ? 1 : 0});
    });
    return output.count;
  });
}
