#include <algorithm>

#include <orrery/ecs/detail/leaves.hpp>

namespace orrery::detail {
namespace {

void flatten(const Leaf& node, std::vector<Leaf>& leaves) {
  const FieldType& type = *node.type;
  if (type.kind == FieldKind::array) {
    for (std::size_t index = 0; index < type.size / type.element->size; ++index) {
      flatten({node.path + '[' + std::to_string(index) + ']',
               node.offset + (index * type.element->size), type.element, node.step, node.minimum,
               node.maximum, node.any_entity},
              leaves);
    }
  } else if (type.kind == FieldKind::structure) {
    const std::string prefix = node.path.empty() ? "" : node.path + '.';
    for (const Field& field : type.fields) {
      flatten({prefix + std::string(field.name), node.offset + field.offset, field.type,
               field.step > 0 ? field.step : node.step, std::max(field.minimum, node.minimum),
               std::min(field.maximum, node.maximum), field.any_entity || node.any_entity},
              leaves);
    }
  } else {
    leaves.push_back(node);
  }
}

}  // namespace

std::vector<Leaf> leaves_of(const ComponentType& type) {
  const FieldType whole{FieldKind::structure, type.size, type.alignment, type.fields, {}};
  std::vector<Leaf> leaves;
  flatten({.path = "", .type = &whole}, leaves);
  return leaves;
}

}  // namespace orrery::detail
