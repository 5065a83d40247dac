#include <algorithm>

#include <orrery/ecs/detail/filter.hpp>

namespace orrery::detail {
namespace {

bool overlap(std::span<const ComponentId> a, std::span<const ComponentId> b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

bool lists(std::span<const ComponentId> ids, ComponentId id) { return overlap(ids, {&id, 1}); }

}  // namespace

ComponentId Filter::require(Registry& registry, const ComponentType& type, Ids& state) {
  const ComponentId component = registry.id_of(type);
  has.push_back(component);
  if (type.enableable) {
    state.push_back(component);
  }
  return component;
}

void Filter::settle() {
  for (const ComponentId component : taken) {
    if (!lists(on_or_off, component) && !lists(off, component)) {
      on.push_back(component);
    }
  }
  taken.clear();
  for (const ComponentId hidden : {built_in::prefab, built_in::disabled}) {
    const bool named =
        lists(has, hidden) || lists(lacks, hidden) || lists(including, hidden) ||
        std::ranges::any_of(any, [hidden](const Ids& ids) { return lists(ids, hidden); });
    if (!named) {
      lacks.push_back(hidden);
    }
  }
}

Filter::Ids Filter::inspected(const Registry& registry) const {
  Ids ids = on;
  ids.insert(ids.end(), off.begin(), off.end());
  for (const Ids& group : any) {
    std::ranges::copy_if(group, std::back_inserter(ids),
                         [&](ComponentId id) { return registry.types()[id]->enableable; });
  }
  for (const Ids& group : written) {
    ids.insert(ids.end(), group.begin(), group.end());
  }
  return ids;
}

bool Filter::excludes(const Filter& other) const {
  return overlap(has, other.lacks) || overlap(lacks, other.has);
}

bool Filter::contradicts_itself() const { return overlap(has, lacks) || overlap(on, off); }

const Access* find_conflict(std::span<const Access> a, std::span<const Access> b) {
  const auto found = std::ranges::find_first_of(a, b, &Access::conflicts_with);
  return found != a.end() ? &*found : nullptr;
}

}  // namespace orrery::detail
