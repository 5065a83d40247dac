#include <orrery/ecs/component_type.hpp>

namespace orrery {
namespace {

void flatten(std::span<const Field> fields, const Leaf& parent, std::vector<Leaf>& leaves) {
  for (const Field& field : fields) {
    Leaf leaf{parent.path + std::string(field.name), parent.offset + field.offset, field.type,
              field.step > 0 ? field.step : parent.step};
    if (field.type->kind == FieldKind::structure) {
      leaf.path += '.';
      flatten(field.type->fields, leaf, leaves);
    } else {
      leaves.push_back(std::move(leaf));
    }
  }
}

}  // namespace

std::vector<Leaf> leaves_of(const ComponentType& type) {
  std::vector<Leaf> leaves;
  flatten(type.fields, {}, leaves);
  return leaves;
}

}  // namespace orrery
