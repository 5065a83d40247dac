#include "scene/component_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "scene/spelling.hpp"

namespace orrery::server {
namespace {

std::int64_t read_enumerator(const Document& document, const toml::node& node,
                             const std::string& path, std::span<const Enumerator> enumerators) {
  const std::string name = document.text(node, path);
  const auto found = std::ranges::find(enumerators, name, &Enumerator::name);
  if (found == enumerators.end()) {
    document.fail(node.source(),
                  unknown_name(path, name, names_of(enumerators, &Enumerator::name)));
  }
  return found->value;
}

template <class T>
T read_scalar(const Document& document, const toml::node& node, const std::string& path,
              const Field& field) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_same_v<T, Entity>) {
    document.fail(node.source(), path + " refers to an entity, which a scene cannot set");
  } else if constexpr (std::is_same_v<T, bool>) {
    return document.boolean(node, path);
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(document.number(
        node, path, std::max<double>(field.minimum, Limits::lowest()), Limits::max()));
  } else {
    if (!field.type->enumerators.empty()) {
      return static_cast<T>(read_enumerator(document, node, path, field.type->enumerators));
    }
    const double low = std::max(std::ceil(field.minimum), static_cast<double>(Limits::lowest()));
    // TOML has no integers past the signed range.
    const auto high =
        std::min<std::uint64_t>(Limits::max(), std::numeric_limits<std::int64_t>::max());
    return static_cast<T>(document.integer(node, path, static_cast<std::int64_t>(low),
                                           static_cast<std::int64_t>(high)));
  }
}

void read_fields(const Document& document, const toml::node& node, const std::string& path,
                 std::span<const Field> fields, std::byte* bytes) {
  const toml::table& table = document.table(node, path);
  document.allow_only(table, path + " field", names_of(fields, &Field::name));
  for (const Field& field : fields) {
    const toml::node* given = table.get(field.name);
    if (given == nullptr) {
      continue;
    }
    const std::string field_path = path + "." + std::string(field.name);
    if (field.type->kind == FieldKind::structure) {
      read_fields(document, *given, field_path, field.type->fields, bytes + field.offset);
      continue;
    }
    visit_kind(field.type->kind, [&]<class T>(T /*zero*/) {
      const T value = read_scalar<T>(document, *given, field_path, field);
      std::memcpy(bytes + field.offset, &value, sizeof value);
    });
  }
}

}  // namespace

std::vector<std::byte> read_component(const Document& document, const toml::node& node,
                                      const ComponentType& type) {
  const auto* defaults = static_cast<const std::byte*>(type.default_value);
  std::vector<std::byte> bytes(defaults, defaults + type.size);
  read_fields(document, node, std::string(type.name), type.fields, bytes.data());
  return bytes;
}

}  // namespace orrery::server
