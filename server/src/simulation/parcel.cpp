#include "simulation/parcel.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include <orrery/ecs/byte_stream.hpp>
#include <orrery/ecs/cooldown.hpp>
#include <orrery/ecs/rewind.hpp>
#include <orrery/ecs/seat.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/physics/joint.hpp>
#include <orrery/protocol/json.hpp>

#include "codec/word_codec.hpp"

namespace orrery::server {
namespace {

using detail::ComponentId;
using detail::SavedType;
using detail::SavedValues;

constexpr std::uint8_t parcel_format = 1;
constexpr std::uint64_t microseconds = 1'000'000;

// These list the format once, for a ByteWriter and a ByteReader.
template <class Stream, class... Values>
void pass(Stream& stream, Values&... values) {
  if constexpr (std::is_same_v<Stream, ByteWriter>) {
    stream.write(values...);
  } else {
    stream.read(values...);
  }
}

template <class Stream, class List>
void pass_each(Stream& stream, List& items, const auto& pass_one) {
  auto count = static_cast<std::uint32_t>(items.size());
  pass(stream, count);
  for (std::uint32_t index = 0; index < count; ++index) {
    if constexpr (!std::is_const_v<List>) {
      items.emplace_back();
    }
    pass_one(items[index]);
  }
}

void pass_parcel(auto& stream, auto& parcel) {
  pass_each(stream, parcel.types, [&](auto& type) {
    pass(stream, type.name, type.shared, type.buffer, type.enableable);
    pass_each(stream, type.fields, [&](auto& field) {
      pass(stream, field.path, field.kind, field.size);
      pass_each(stream, field.enumerators,
                [&](auto& enumerator) { pass(stream, enumerator.name, enumerator.value); });
    });
  });
  pass_each(stream, parcel.tables, [&](auto& table) {
    pass_each(stream, table.columns, [&](auto& column) {
      auto& values = column.values;
      pass(stream, values.type, values.count, values.bytes, values.lengths, values.off);
    });
  });
}

bool has_bad_bool(const SavedType& type, std::string_view bytes) {
  while (!bytes.empty()) {
    for (const detail::SavedField& field : type.fields) {
      if (field.kind == FieldKind::boolean && bytes.front() != 0 && bytes.front() != 1) {
        return true;
      }
      bytes.remove_prefix(field.size);
    }
  }
  return false;
}

Entity id_in_parcel(std::size_t position) { return {static_cast<std::uint32_t>(position), 1}; }

// NOLINTNEXTLINE(misc-no-recursion): a declaration is only so deep.
void find_cooldowns(const FieldType& type, std::size_t offset, std::vector<std::size_t>& found) {
  if (&type == &detail::field_type_of<Cooldown>) {
    found.push_back(offset);
  } else if (type.element != nullptr) {
    for (std::size_t start = 0; start < type.size; start += type.element->size) {
      find_cooldowns(*type.element, offset + start, found);
    }
  } else {
    for (const Field& field : type.fields) {
      find_cooldowns(*field.type, offset + field.offset, found);
    }
  }
}

/// Changes the Ts at these offsets of each element.
template <class T>
void change_fields(std::span<std::byte> elements, const ComponentType& type,
                   std::span<const std::size_t> offsets, const auto& change) {
  for (std::size_t start = 0; start < elements.size(); start += type.size) {
    for (const std::size_t offset : offsets) {
      const T value = change(detail::load<T>(&elements[start + offset]));
      std::memcpy(&elements[start + offset], &value, sizeof value);
    }
  }
}

/// Adds a column to the last table.
void add_column(Parcel& parcel, const detail::Registry& registry, ComponentId component,
                const std::byte* elements, std::size_t count, bool enabled) {
  const ComponentType& type = *registry.types()[component];
  const auto known = std::ranges::find(parcel.types, type.name, &SavedType::name);
  SavedValues values{static_cast<std::uint32_t>(known - parcel.types.begin()), count};
  if (known == parcel.types.end()) {
    parcel.types.push_back(detail::describe(type));
  }
  for (std::size_t index = 0; index < count; ++index) {
    registry.pack(component, elements + (index * type.size), values.bytes);
  }
  values.lengths.assign(type.buffer ? 1 : 0, static_cast<std::uint32_t>(count));
  values.off.assign(enabled ? 0 : 1, 1);
  parcel.tables.back().columns.push_back({std::move(values)});
}

/// Its members, in the order in which they are found, and the position of each.
struct LinkedGroup {
  LinkedGroup(const World& world, Entity first) : members{first}, positions{{first, 0}} {
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is walked.
    for (std::size_t next = 0; next < members.size(); ++next) {
      if (!world.has<Linked>(members[next])) {
        continue;
      }
      for (const Linked& linked : world.read_buffer<Linked>(members[next])) {
        if (world.alive(linked.entity) && !world.has<Destroyed>(linked.entity) &&
            positions.emplace(linked.entity, members.size()).second) {
          members.push_back(linked.entity);
        }
      }
    }
  }

  std::vector<Entity> members;
  std::map<Entity, std::size_t> positions;
};

ComponentId component_for(const SavedType& saved, const detail::Registry& registry) {
  const auto found = std::ranges::find(registry.types(), saved.name, &ComponentType::name);
  if (found == registry.types().end() || detail::describe(**found).fields != saved.fields) {
    throw Error("this world has no " + saved.name + " with the fields that were saved");
  }
  return static_cast<ComponentId>(found - registry.types().begin());
}

std::vector<std::byte> unpacked(const SavedValues& values, const detail::Registry& registry,
                                ComponentId component) {
  const std::size_t size = registry.types()[component]->size;
  std::vector<std::byte> elements(values.count * size);
  const char* next = values.bytes.data();
  for (std::size_t start = 0; start < elements.size(); start += size) {
    for (const detail::Leaf& leaf : registry.leaves(component)) {
      std::memcpy(&elements[start + leaf.offset], next, leaf.type->size);
      next += leaf.type->size;
    }
  }
  return elements;
}

}  // namespace

std::vector<std::size_t> cooldown_offsets(const ComponentType& type) {
  std::vector<std::size_t> found;
  for (const Field& field : type.fields) {
    find_cooldowns(*field.type, field.offset, found);
  }
  return found;
}

std::string encode_parcel(const Parcel& parcel) {
  std::string bytes;
  ByteWriter out(bytes);
  out.write(parcel_format);
  pass_parcel(out, parcel);
  return bytes;
}

Parcel decode_parcel(std::string_view bytes) {
  if (!bytes.empty() && static_cast<std::uint8_t>(bytes.front()) > parcel_format) {
    throw Error("it was saved by a later version of Orrery, or is damaged");
  }
  ByteReader in(bytes);
  std::uint8_t format = 0;
  Parcel parcel;
  try {
    in.read(format);
    pass_parcel(in, parcel);
  } catch (const Error&) {
    format = 0;
  }
  if (format != parcel_format || in.remaining() != 0 || parcel.tables.empty()) {
    throw Error("it is damaged");
  }
  for (detail::SavedTable& table : parcel.tables) {
    table.entities = {id_in_parcel(parcel.indices++)};
    for (detail::SavedColumn& column : table.columns) {
      column.written = {{.rows = 1}};
    }
  }
  detail::validate(parcel);
  for (const detail::SavedTable& table : parcel.tables) {
    for (const detail::SavedColumn& column : table.columns) {
      if (has_bad_bool(parcel.types[column.values.type], column.values.bytes)) {
        throw Error("it is damaged");
      }
    }
  }
  return parcel;
}

Parcel pack_components(const World& world, Entity entity,
                       std::span<const ComponentType* const> types) {
  const detail::Registry& registry = world.storage().registry();
  const detail::Location where = world.storage().entities().locate(entity);
  Parcel parcel{.tables = {{}}};
  for (const ComponentType* type : types) {
    const ComponentId component = registry.find(*type);
    if (where.has(component)) {
      const detail::Elements elements = where.elements(component);
      add_column(parcel, registry, component, elements.bytes, elements.count,
                 where.enabled(component));
    } else {
      add_column(parcel, registry, component, static_cast<const std::byte*>(type->default_value),
                 type->buffer ? 0 : 1, true);
    }
  }
  return parcel;
}

Parcel pack_group(const World& world, Entity player, const ParcelFilter& wanted) {
  const detail::Registry& registry = world.storage().registry();
  const LinkedGroup group(world, player);
  const auto in_parcel = [&](Entity entity) {
    const auto found = group.positions.find(entity);
    return found != group.positions.end() ? id_in_parcel(found->second) : Entity{};
  };
  // With a null reference, a Parent would mean nothing, and a Joint would hold something else.
  const auto needs_outsider = [&](Entity member, const ComponentType* type) {
    if (type == &component_type<physics::Joint>) {
      const auto& joint = world.get<physics::Joint>(member);
      return (joint.body && !in_parcel(joint.body)) || (joint.base && !in_parcel(joint.base));
    }
    return type == &component_type<Parent> && !in_parcel(world.get<Parent>(member).entity);
  };
  const Now now = Now::of(world);
  const auto time_left = [&](std::uint64_t ready_at) {
    const std::uint64_t ticks = ready_at - std::min(ready_at, now.tick);
    return std::min(ticks, UINT64_MAX / microseconds / 1024) * microseconds / now.tick_rate;
  };
  // By name, so that the bytes do not depend on the order of registration.
  std::vector<const ComponentType*> types(registry.types().begin(), registry.types().end());
  std::ranges::sort(types, {}, &ComponentType::name);

  Parcel parcel;
  for (const Entity member : group.members) {
    parcel.tables.emplace_back();
    const detail::Location where = world.storage().entities().locate(member);
    for (const ComponentType* type : types) {
      const ComponentId component = registry.find(*type);
      if (!where.has(component) || !wanted(*type, member == player) ||
          needs_outsider(member, type)) {
        continue;
      }
      const detail::Elements own = where.elements(component);
      std::vector<std::byte> elements(own.bytes, own.bytes + (own.count * type->size));
      if (type == &component_type<ViewLimit>) {
        // With no anchor its views could be anywhere, so they are as empty as if that had died.
        ViewLimit limit = world.get<ViewLimit>(member);
        limit.side = limit.anchor && !in_parcel(limit.anchor) ? 0 : limit.side;
        std::memcpy(elements.data(), &limit, sizeof(limit));
      }
      change_fields<Entity>(elements, *type, registry.references(component), in_parcel);
      change_fields<std::uint64_t>(elements, *type, cooldown_offsets(*type), time_left);
      add_column(parcel, registry, component, elements.data(), own.count, where.enabled(component));
    }
  }
  return parcel;
}

void check_parcel(const Parcel& parcel, const World& world) {
  const detail::Registry& registry = world.storage().registry();
  for (const detail::SavedTable& table : parcel.tables) {
    for (const detail::SavedColumn& column : table.columns) {
      const SavedType& saved = parcel.types[column.values.type];
      if (!registry.types()[component_for(saved, registry)]->buffer && column.values.count != 1) {
        throw Error(saved.name + " was saved as a buffer, and is none in this world");
      }
    }
  }
  world.storage().entities().require_room(parcel.tables.size());
}

void unpack_parcel(const Parcel& parcel, World& world, Entity player, const ParcelFilter& wanted) {
  detail::Storage& storage = world.storage();
  const detail::Registry& registry = storage.registry();
  std::vector<Entity> members{player};
  while (members.size() < parcel.tables.size()) {
    members.push_back(storage.create({}));
  }
  const auto in_world = [&](Entity id) {
    return id && id.index() < members.size() ? members[id.index()] : Entity{};
  };
  const Now now = Now::of(world);
  const auto ready_at = [&](std::uint64_t left) {
    return left == 0 ? 0 : now.tick + (((left * now.tick_rate) + microseconds - 1) / microseconds);
  };
  for (std::size_t position = 0; position < members.size(); ++position) {
    for (const detail::SavedColumn& column : parcel.tables[position].columns) {
      const SavedValues& values = column.values;
      const ComponentId component = component_for(parcel.types[values.type], registry);
      const ComponentType& type = *registry.types()[component];
      if (!wanted(type, position == 0)) {
        continue;
      }
      std::vector<std::byte> elements = unpacked(values, registry, component);
      change_fields<Entity>(elements, type, registry.references(component), in_world);
      change_fields<std::uint64_t>(elements, type, cooldown_offsets(type), ready_at);
      // A Rewindable has only a tick of the other world.
      const bool afresh = elements.empty() || &type == &component_type<Rewindable>;
      const void* bytes = afresh ? type.default_value : elements.data();
      storage.add(members[position], {&type, bytes, values.count});
      if (type.enableable) {
        storage.set_enabled(members[position], type, std::ranges::count(values.off, 1) == 0);
      }
    }
  }
}

std::vector<Parcel> split_parcel(const Parcel& parcel) {
  std::vector<Parcel> parts;
  for (detail::SavedColumn column : parcel.tables.front().columns) {
    Parcel& part = parts.emplace_back();
    part.types = {parcel.types[std::exchange(column.values.type, 0)]};
    part.tables = {{.columns = {std::move(column)}}};
  }
  return parts;
}

std::string column_as_json(const Parcel& parcel, const SavedValues& values) {
  const SavedType& type = parcel.types[values.type];
  std::vector<std::vector<Enumerator>> enumerators(type.fields.size());
  std::vector<FieldType> kinds(type.fields.size());
  std::vector<detail::Leaf> leaves;
  for (std::size_t offset = 0; const detail::SavedField& field : type.fields) {
    const std::size_t index = leaves.size();
    for (const auto& [name, value] : field.enumerators) {
      enumerators[index].push_back({name, value});
    }
    kinds[index] = {field.kind, field.size, 1, {}, enumerators[index]};
    leaves.push_back({field.path, std::exchange(offset, offset + field.size), &kinds[index]});
  }
  const std::vector<protocol::FieldSchema> fields = fields_of(leaves, false);
  const protocol::JsonShape shape(fields);
  std::vector<protocol::Word> words(fields.size());
  std::string text;
  for (std::size_t index = 0; index < values.count; ++index) {
    const auto* value =
        reinterpret_cast<const std::byte*>(values.bytes.data()) + (index * type.width());
    encode_words(leaves, fields, {&value, 1}, words);
    shape.append(words, text += index == 0 ? "" : ", ");
  }
  return type.buffer ? "[" + text + "]" : text;
}

}  // namespace orrery::server
