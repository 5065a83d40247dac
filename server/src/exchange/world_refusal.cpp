#include "exchange/world_refusal.hpp"

namespace orrery::server {

Refusal refusal_for(const std::optional<WorldStatus>& world, Asker asker) {
  const std::string why = world ? world->why_not_running() : "there is no world of that name";
  Json body{{"error", why}, {"world_state", world ? world->stage_name() : "missing"}};
  if (world && world->stage == WorldStatus::Stage::failed && asker == Asker::admin) {
    body["failure"] = describe_failure(*world);
  }
  return {why, {world ? 503 : 404, to_text(body)}};
}

Json describe_failure(const WorldStatus& world) {
  return {{"message", world.problem},
          {"system", or_null(world.failure.system)},
          {"tick", or_null(world.failure.tick)},
          {"edit_tick", or_null(world.failure.edit_tick)}};
}

}  // namespace orrery::server
