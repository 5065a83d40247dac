#include <algorithm>

#include <orrery/protocol/schema.hpp>

namespace orrery::protocol {
namespace {

template <class Named>
std::optional<std::size_t> position_of(const std::vector<Named>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Named::name);
  if (found == items.end()) {
    return std::nullopt;
  }
  return found - items.begin();
}

}  // namespace

std::string_view FieldSchema::name_of(std::int64_t value) const {
  const auto found = std::ranges::find(enumerators, value, &Enumerator::value);
  return found != enumerators.end() ? found->name : std::string_view{};
}

std::optional<std::size_t> find_component(const Schema& schema, std::string_view name) {
  return position_of(schema, name);
}

std::optional<FieldIndex> find_field(const Schema& schema, std::string_view component,
                                     std::string_view field) {
  if (const auto outer = position_of(schema, component)) {
    if (const auto inner = position_of(schema[*outer].fields, field)) {
      return FieldIndex{*outer, *inner};
    }
  }
  return std::nullopt;
}

std::size_t end_of_value(std::span<const FieldSchema> fields, std::size_t first) {
  std::size_t end = first + 1;
  while (fields[first].kind == ValueKind::text && end < fields.size() &&
         fields[end].name == fields[first].name) {
    ++end;
  }
  return end;
}

}  // namespace orrery::protocol
