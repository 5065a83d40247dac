#include <algorithm>

#include <orrery/ecs/detail/registry.hpp>
#include <orrery/ecs/error.hpp>
#include <orrery/ecs/lifecycle.hpp>
#include <orrery/ecs/transform.hpp>

#include "storage/packed_scalar.hpp"

namespace orrery::detail {
namespace {

bool is_plain(const ComponentType& type, ComponentId id) {
  return !type.shared && !type.singleton && !type.cleanup && !type.per_chunk && !type.buffer &&
         id != built_in::destroyed && id != built_in::parent && id != built_in::local_to_world;
}

}  // namespace

Registry::Registry() : slots_(1) {
  for (const ComponentType* type :
       {&component_type<Prefab>, &component_type<Disabled>, &component_type<Destroyed>,
        &component_type<Linked>, &component_type<Position>, &component_type<Rotation>,
        &component_type<Scale>, &component_type<Parent>, &component_type<Child>,
        &component_type<LocalToWorld>}) {
    add(*type);
  }
}

ComponentId Registry::add(const ComponentType& type) {
  const std::string name(type.name);
  if (sealed_) {
    throw Error("component " + name + " was not known when the world started: add " +
                "module.components<" + name + ">() to its module");
  }
  if (types_.size() == max_components) {
    throw Error("cannot register component " + name + ": the limit is " +
                std::to_string(max_components) + " component types");
  }
  if (name == "id" || name == "disabled" || name == "prefab" || name == "children") {
    throw Error("a component cannot be called " + name + ", which scenes or dumps use: rename it");
  }
  if (*type.declared_twice || std::ranges::count(types_, type.name, &ComponentType::name) != 0) {
    throw Error("two different components are declared as " + name + ": rename one of them");
  }
  Entry& entry = entries_.emplace_back(Entry{leaves_of(type), {}});
  for (const Leaf& leaf : entry.leaves) {
    if (leaf.type->kind == FieldKind::entity) {
      entry.references.push_back(leaf.offset);
    }
  }
  types_.push_back(&type);

  std::size_t first_unslotted = types_.size() - 1;
  if (slots_.size() < 4 * types_.size()) {
    slots_.assign(4 * slots_.size(), {});
    slot_mask_ = slots_.size() - 1;
    first_unslotted = 0;
  }
  for (std::size_t index = first_unslotted; index < types_.size(); ++index) {
    const auto id = static_cast<ComponentId>(index);
    std::size_t probe = types_[id]->name_hash;
    while (slots_[probe & slot_mask_].type != nullptr) {
      ++probe;
    }
    slots_[probe & slot_mask_] = {types_[id], id, is_plain(*types_[id], id) ? id : no_component};
  }
  return static_cast<ComponentId>(types_.size() - 1);
}

void Registry::pack(ComponentId id, const std::byte* value, std::string& out) const {
  for (const Leaf& leaf : entries_[id].leaves) {
    pack_scalar(*leaf.type, value + leaf.offset, out);
  }
}

}  // namespace orrery::detail
