#include "scene/entity_counter.hpp"

#include <set>

#include <orrery/ecs/world.hpp>

#include "base/input_error.hpp"

namespace orrery::server {

EntityCounter::Group EntityCounter::of(Entity prefab, const std::string& place, std::size_t depth) {
  constexpr std::size_t max_depth = 64;
  if (!prefab || prefab.index() >= claims_.size()) {
    return {prefab ? imported_size_(prefab) : 1, 0};
  }
  const auto [entry, fresh] = groups_.try_emplace(prefab.index());
  if (const std::optional<Group> known = entry->second) {
    return *known;
  }
  if (!fresh) {
    fail_at(place, "the prefabs have a cycle: each copy of this one would spawn more of itself");
  }
  if (depth == max_depth) {
    fail_at(place, "prefabs may spawn prefabs at most " + std::to_string(max_depth) + " deep");
  }
  Group group{0, 0};
  std::set<std::size_t> members{prefab.index()};
  for (std::vector<std::size_t> open{prefab.index()}; !open.empty(); ++group.size) {
    const std::size_t member = open.back();
    open.pop_back();
    for (const SpawnCount& claim : claims_[member]) {
      group.spawns = std::min(group.spawns + of(claim, depth + 1), World::max_entities + 1);
    }
    const Blueprint::Part* linked = blueprint_->find(member, component_type<Linked>);
    for (std::size_t index = 0; linked != nullptr && index < linked->count(); ++index) {
      const auto other = detail::load<Entity>(&linked->bytes[index * sizeof(Linked)]);
      if (other && members.insert(other.index()).second) {
        open.push_back(other.index());
      }
    }
  }
  return entry->second.emplace(group);
}

std::size_t EntityCounter::of(const SpawnCount& claim, std::size_t depth) {
  const Group group = claim.copies != 0 ? of(claim.prefab, claim.place, depth) : Group{};
  return claim.copies * (group.size + group.spawns);
}

}  // namespace orrery::server
