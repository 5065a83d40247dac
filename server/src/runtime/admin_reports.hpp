// What the admin API reads from a world. Each report does a bounded amount of work, however many
// entities there are. They throw Refusal or Error for a bad parameter.
#pragma once

#include <orrery/ecs/entity.hpp>

#include "base/admin_request.hpp"
#include "base/json.hpp"
#include "runtime/tick_costs.hpp"

namespace orrery {
class Schedule;
class World;
}  // namespace orrery

namespace orrery::server {

/// Which part of a list a request asks for.
struct Page {
  static constexpr std::size_t max_limit = 500;

  explicit Page(const QueryParameters& parameters);
  Page(const QueryParameters& parameters, std::uint64_t max_from);

  std::size_t from = 0;
  std::size_t limit = 100;
};

Json report_components(const World& world);
Json report_systems(const Schedule& schedule, const TickCosts::Figures& costs);
Json report_archetypes(const World& world, const QueryParameters& parameters);
/// It must be alive. The parameters choose a page of each buffer.
Json report_entity(const World& world, Entity entity, const QueryParameters& parameters);
/// In admin_search.cpp.
Json search_entities(const World& world, const QueryParameters& parameters);

}  // namespace orrery::server
