#include "runtime/admin_reports.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <orrery/ecs/module.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/ecs/world.hpp>

#include "base/spelling.hpp"
#include "codec/json_codec.hpp"

namespace orrery::server {
namespace {

constexpr std::size_t utilisation_bins = 10;
constexpr std::size_t max_archetypes_visited = 10'000;

Json describe_field(const detail::Leaf& leaf) {
  constexpr std::array kinds{"bool",  "int8",   "uint8",   "int16",   "uint16", "int32", "uint32",
                             "int64", "uint64", "float32", "float64", "entity", "text"};
  Json field{{"name", leaf.path}, {"kind", kinds.at(static_cast<std::size_t>(leaf.type->kind))}};
  if (std::isfinite(leaf.minimum)) {
    field["minimum"] = leaf.minimum;
  }
  if (std::isfinite(leaf.maximum)) {
    field["maximum"] = leaf.maximum;
  }
  if (leaf.type->kind == FieldKind::text) {
    field["max_bytes"] = leaf.type->size;
  }
  if (!leaf.type->enumerators.empty()) {
    field["values"] = names_of(leaf.type->enumerators, &Enumerator::name);
  }
  return field;
}

Json traits_of(const ComponentType& type) {
  Json traits = Json::array();
  for (const auto& [name, holds] : {std::pair{"replicated", type.replicated},
                                    {"to team", type.to_team},
                                    {"to owner", type.to_owner},
                                    {"shared", type.shared},
                                    {"buffer", type.buffer},
                                    {"enableable", type.enableable},
                                    {"singleton", type.singleton},
                                    {"cleanup", type.cleanup},
                                    {"per chunk", type.per_chunk},
                                    {"maintained", is_maintained(type)}}) {
    if (holds) {
      traits.push_back(name);
    }
  }
  return traits;
}

Json describe_archetype(const detail::Registry& registry, const detail::Archetype& archetype) {
  Json components = Json::array();
  Json shared = Json::object();
  std::size_t row_bytes = sizeof(Entity);
  for (const detail::Column& column : archetype.columns()) {
    components.push_back(column.type->name);
    row_bytes += column.stride;
    if (column.type->shared) {
      shared[std::string(column.type->name)] =
          values_to_json(registry, column.component, column.constant, 1).front();
    }
  }
  std::size_t capacity = 0;
  std::array<std::size_t, utilisation_bins> bins{};
  for (const auto& chunk : archetype.chunks()) {
    capacity += chunk->capacity;
    ++bins.at(std::min(bins.size() - 1, bins.size() * chunk->count / chunk->capacity));
  }
  return {{"index", archetype.index()},
          {"components", components},
          {"shared", shared},
          {"entities", archetype.size()},
          {"chunks", archetype.chunks().size()},
          {"capacity", capacity},
          {"bytes", capacity * row_bytes},
          {"utilisation", bins}};
}

}  // namespace

Page::Page(const QueryParameters& parameters) : Page(parameters, World::max_entities) {}

Page::Page(const QueryParameters& parameters, std::uint64_t max_from) {
  if (const auto found = parameters.find("from"); found != parameters.end()) {
    from = whole_number(found->second, "from", 0, max_from);
  }
  if (const auto found = parameters.find("limit"); found != parameters.end()) {
    limit = whole_number(found->second, "limit", 1, max_limit);
  }
}

Json report_components(const World& world) {
  const detail::Registry& registry = world.storage().registry();
  Json components = Json::array();
  for (detail::ComponentId id = 0; const ComponentType* type : registry.types()) {
    Json fields = Json::array();
    std::ranges::transform(registry.leaves(id), std::back_inserter(fields), describe_field);
    const Json defaults =
        values_to_json(registry, id++, static_cast<const std::byte*>(type->default_value), 1);
    components.push_back({{"name", type->name},
                          {"traits", traits_of(*type)},
                          {"fields", fields},
                          {"defaults", defaults.front()}});
  }
  return components;
}

// A group is listed just before its first system.
Json report_systems(const Schedule& schedule, const TickCosts::Figures& costs) {
  const auto definition_of = [&entries =
                                  schedule.module().contents().entries](const std::string& name) {
    const auto found = std::ranges::find(entries, name, &detail::SystemDefinition::name);
    return found != entries.end() ? &*found : nullptr;
  };
  Json systems = Json::array();
  std::set<std::string> listed;
  for (const SystemReport& system : schedule.systems()) {
    const auto place = static_cast<std::ptrdiff_t>(systems.size());
    for (std::string name = system.name; !name.empty() && listed.insert(name).second;) {
      const detail::SystemDefinition* own = definition_of(name);
      systems.insert(systems.begin() + place,
                     Json{{"name", name},
                          {"group", own != nullptr ? Json(own->group) : Json()},
                          {"is_group", name != system.name},
                          {"enabled", own == nullptr || own->enabled}});
      name = own != nullptr ? own->group : "";
    }
    systems.back()["runs"] = system.runs;
    systems.back()["milliseconds"] =
        std::chrono::duration<double, std::milli>(system.last_run).count();
    const auto [run, index, playback] = costs.systems.at(system.name);
    systems.back()["per_tick"] = {
        {"run", run.count()}, {"index", index.count()}, {"playback", playback.count()}};
  }
  Json overheads = Json::array();
  for (const auto& [name, time] : costs.overheads) {
    overheads.push_back({{"name", name}, {"per_tick", time.count()}});
  }
  return {{"systems", systems}, {"overheads", overheads}, {"ticks", costs.ticks}};
}

Json report_archetypes(const World& world, const QueryParameters& parameters) {
  const Page page(parameters);
  const auto all = world.storage().archetypes();
  const std::size_t end = std::min(all.size(), page.from + max_archetypes_visited);
  Json archetypes = Json::array();
  std::size_t index = page.from;
  for (; index < end && archetypes.size() < page.limit; ++index) {
    if (all[index]->size() != 0) {
      archetypes.push_back(describe_archetype(world.storage().registry(), *all[index]));
    }
  }
  return {{"archetypes", archetypes}, {"next", index < all.size() ? Json(index) : Json()}};
}

Json report_entity(const World& world, Entity entity, const QueryParameters& parameters) {
  const Page page(parameters, UINT32_MAX);
  const detail::Location where = world.storage().entities().locate(entity);
  Json report{{"id", std::to_string(entity.id())}};
  for (const detail::Column& column : where.chunk->archetype->columns()) {
    const std::string name(column.type->name);
    const detail::Elements elements = where.elements(column.component);
    const std::size_t first = column.type->buffer ? std::min(page.from, elements.count) : 0;
    const Json values = values_to_json(world.storage().registry(), column.component,
                                       elements.bytes + (first * column.type->size),
                                       std::min(elements.count - first, page.limit));
    report[name] = column.type->buffer ? values : values.front();
    if (elements.count > values.size()) {
      report["lengths"][name] = elements.count;
    }
    if (!where.enabled(column.component)) {
      report["disabled"].push_back(name);
    }
  }
  return report;
}

}  // namespace orrery::server
