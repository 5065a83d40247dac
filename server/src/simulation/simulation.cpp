#include "simulation/simulation.hpp"

#include <algorithm>

#include <orrery/ecs/detail/asset_store.hpp>
#include <orrery/ecs/detail/declaration_warnings.hpp>
#include <orrery/ecs/detail/probe.hpp>
#include <orrery/ecs/logger.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/teleport.hpp>
#include <orrery/physics/collider.hpp>
#include <orrery/server/keys.hpp>

#include "base/log.hpp"
#include "scene/bake.hpp"
#include "scene/scene_file.hpp"
#include "scene/scene_loader.hpp"
#include "simulation/admin_edit.hpp"
#include "simulation/entry_applier.hpp"
#include "simulation/finite_check.hpp"

namespace orrery::server {

Simulation::Simulation(const SceneSource& source, std::span<const NamedModule> modules,
                       const SimulationOptions& options)
    : name_(source.name),
      world_(options.world),
      own_pool_(options.pool != nullptr ? nullptr : std::make_unique<JobPool>(options.threads)),
      pool_(options.pool != nullptr ? options.pool : own_pool_.get()) {
  const SceneFile file(source, options.overrides, options.built_in_scenes);
  Module module;
  module.use(install_scene_basics);
  module.components<Audience, Owner, Seat, Spectators, GrantedView, ViewLimit, Teleport, Player,
                    Joining, Leaving, Kick, Service, ExternalKey>();
  file.install(modules, module);
  const bool with_physics =
      std::ranges::count(module.contents().components, &component_type<physics::Collider>) != 0;
  assets_ = load_assets(file, options.saved_assets, with_physics, world_, options.asset_substitute);
  if (options.restore) {
    options.restore(world_, module);
  }
  schedule_ = std::make_unique<Schedule>(world_, *pool_, module, options.simd);
  applier_ = std::make_unique<EntryApplier>(world_, module);
  detail::Registry& registry = world_.storage().registry();
  registry.seal();
  world_.resources().seal();
  scenes_ = std::make_unique<SceneLoader>(
      world_, bake(file, {registry, module.contents(), world_.extension<detail::AssetStore>()}));
  if (!options.restore) {
    scenes_->start(options.scene_entities);
    schedule_->update_transforms();
  }
  schedule_->update_indexes();
  if (options.check_finite) {
    finite_check_ = std::make_unique<FiniteCheck>(world_);
  }
}

Simulation::~Simulation() = default;

protocol::Answer Simulation::apply(const Entry& entry) {
  if (entry.kind == Entry::Kind::edit) {
    protocol::Answer answer = apply_edit(entry, world_, *schedule_, on_entry);
    tell_probe("an admin's edit");
    return answer;
  }
  return applier_->apply(entry, on_entry, entry_warnings_);
}

void Simulation::tick() {
  warnings_ = scenes_->serve_requests();
  warnings_.insert(warnings_.end(), entry_warnings_.begin(), entry_warnings_.end());
  entry_warnings_.clear();
  tell_probe("the players' input or a sub-scene");
  schedule_->tick();
  applier_->settle();
}

void Simulation::tell_probe(std::string_view cause) {
  if (const auto& changed = world_.extension<detail::Probe>().changed) {
    changed(cause);
  }
}

std::vector<std::string> Simulation::module_warnings() const {
  std::vector<std::string> warnings = schedule_->warnings();
  for (const ComponentType* type : applier_->messages()) {
    detail::warn_of_undeclared_members(*type, warnings);
  }
  return warnings;
}

void Simulation::log_to(Log& log) {
  for (const std::string& warning : module_warnings()) {
    log.warn(warning);
  }
  set_log_sink(world_, [&log](const LogLine& line) {
    constexpr std::array by_level{&Log::info, &Log::warn, &Log::error};
    (log.*by_level.at(static_cast<std::size_t>(line.level)))(line.text());
  });
}

}  // namespace orrery::server
